"""Functions on IP addresses. Each raises `ValueError` where Terraform fails, and gives None where versions differ."""

import ipaddress
import re
from typing import NamedTuple

from tfls.inference.functions.signatures import Invocation
from tfls.inference.operations.arithmetic import whole
from tfls.syntax.numbers import Number
from tfls.values import model as values
from tfls.values.describing import excerpt
from tfls.values.model import Value

_PREFIX = re.compile(r"([0-9a-fA-F:.]+)/0*([0-9]{1,3})")
# Terraform reads `010` as ten, where Python refuses it.
_LEADING_ZEROS = re.compile(r"(?<![0-9a-fA-F])0+(?=[0-9a-fA-F])")


class _Network(NamedTuple):
    first: int
    length: int
    bits: int

    @property
    def size(self) -> int:
        return 1 << self.bits - self.length

    @property
    def is_mapped(self) -> bool:
        """Whether it is IPv4 inside IPv6, which Terraform takes now for the one and now for the other."""
        return self.first >> 32 == 0xFFFF

    @property
    def address(self) -> str:
        return str((ipaddress.IPv4Address if self.bits == 32 else ipaddress.IPv6Address)(self.first))

    def __str__(self) -> str:
        return f"{self.address}/{self.length}"


def cidrhost(prefix: str, hostnum: Number) -> str | None:
    position, network = whole(hostnum, "the host's number"), _network(prefix)
    if network.is_mapped or abs(position) >= 2**63:
        return None
    if not -network.size <= position < network.size:
        raise ValueError(f"a /{network.length} network has no host number {position}")
    host = network._replace(first=network.first + position % network.size)
    return None if host.is_mapped else host.address


def cidrnetmask(call: Invocation) -> Value:
    def netmask(prefix: str) -> str | None:
        network = _network(prefix)
        if network.bits == 32:
            return network._replace(first=2**32 - network.size).address
        if network.is_mapped or call.context.versions.in_use < (1, 5):
            return None
        raise ValueError("only an IPv4 network has a netmask")

    return values.string(call.folded(netmask))


def cidrsubnet(prefix: str, newbits: Number, netnum: Number) -> str | None:
    added, position = whole(newbits, "the number of new bits"), whole(netnum, "the subnet's number")
    network = _network(prefix)
    if network.is_mapped or added < 0 or not 0 <= position < 2**63:
        return None
    subnet = _narrowed(network, added)
    if position >> added:
        raise ValueError(f"{added} new bits make {2**added} subnets, so there is no number {position}")
    subnet = subnet._replace(first=network.first + position * subnet.size)
    return None if subnet.is_mapped else str(subnet)


def cidrsubnets(prefix: str, *newbits: Number) -> list[str] | None:
    network = _network(prefix)
    subnets, free = list[str](), network.first
    for added in (whole(bits, "the number of new bits") for bits in newbits):
        if added < 1:
            raise ValueError("each subnet needs at least one new bit")
        subnet = _narrowed(network, added)
        subnet = subnet._replace(first=free + -free % subnet.size)
        if subnet.is_mapped or added > 32 or not network.first:
            return None
        if (free := subnet.first + subnet.size) > network.first + network.size:
            raise ValueError(f"{network} has no room left for a /{subnet.length} after {subnets[-1]}")
        subnets.append(str(subnet))
    return subnets


def cidrcontains(prefix: str, contained: str) -> bool | None:
    outer = _network(prefix)
    inner = _network(contained if "/" in contained else f"{contained}/{128 if ':' in contained else 32}")
    if outer.is_mapped or inner.is_mapped:
        return None
    if outer.bits != inner.bits:
        raise ValueError("one address is IPv4 and the other IPv6")
    return outer.first <= inner.first and inner.first + inner.size <= outer.first + outer.size


def _narrowed(network: _Network, added: int) -> _Network:
    if network.length + added > network.bits:
        raise ValueError(f"a /{network.length} network has no room for {added} new bits")
    return network._replace(length=network.length + added)


def _network(prefix: str) -> _Network:
    found = _PREFIX.fullmatch(prefix)
    try:
        parsed = ipaddress.ip_network(f"{_LEADING_ZEROS.sub('', found[1])}/{found[2]}" if found else "", strict=False)
    except ValueError:
        raise ValueError(f'"{excerpt(prefix)}" is not a network such as "10.0.0.0/16"') from None
    return _Network(int(parsed.network_address), parsed.prefixlen, parsed.max_prefixlen)
