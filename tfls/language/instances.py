"""The address of one instance of a resource or a module call, from the root module."""

import enum
from typing import Final, NamedTuple

from tfls.types.printing import quote


class _Unknown(enum.Enum):
    KEY = enum.auto()


# Stands for each instance of a block whose instances are not known.
ANY_KEY: Final = _Unknown.KEY


class Leg(NamedTuple):
    """`block` is its address in its own module, such as `module.net` or `aws_vpc.main`."""

    block: str
    key: str | int | _Unknown | None = None

    def __str__(self) -> str:
        if self.key is None or self.key is ANY_KEY:
            return self.block + "[*]" * (self.key is ANY_KEY)
        return f"{self.block}[{self.key if isinstance(self.key, int) else quote(self.key)}]"


Address = tuple[Leg, ...]


def spelt(address: Address) -> str:
    return ".".join(map(str, address))


def blocks_of(address: Address) -> tuple[str, ...]:
    return tuple(leg.block for leg in address)


def with_key(address: Address, key: str | int | _Unknown | None) -> Address:
    return (*address[:-1], Leg(address[-1].block, key))


def is_sure(address: Address) -> bool:
    return all(leg.key is not ANY_KEY for leg in address)


def may_hold(outer: Address, inner: Address) -> bool:
    """Whether one may be the other, or lie in it."""
    return len(outer) <= len(inner) and all(
        one.block == other.block and (one.key == other.key or ANY_KEY in (one.key, other.key))
        for one, other in zip(outer, inner, strict=False)
    )


def order_of(address: Address) -> list[tuple[bool, str, int, str]]:
    """As Terraform lists them: a module's own resources first, and numbers by their size."""
    return [
        (leg.block.startswith("module."), leg.block, leg.key if isinstance(leg.key, int) else -1, str(leg.key))
        for leg in address
    ]
