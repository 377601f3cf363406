"""The data that `jsondecode` reads from a text."""

import json
import math
from fractions import Fraction
from typing import Any

from tfls.syntax.numbers import parse_number
from tfls.values.describing import excerpt
from tfls.values.faults import refusal

_SPACE = " \t\r\n"


def read_json(text: str, has_keys_of_one_type: bool) -> Any:
    """Raises `FaultError` where Terraform surely fails, and `RecursionError`."""

    def object_from(members: list[tuple[str, Any]]) -> dict[str, Any]:
        data = dict(members)
        for key, value in members if len(data) < len(members) else ():
            if _shape(value) != _shape(data[key]) and (has_keys_of_one_type or _cannot_become(value, data[key])):
                raise refusal(f"the key `{excerpt(key)}` is there twice, with values of different types")
        return data

    decoder = json.JSONDecoder(
        parse_int=_number, parse_float=_number, parse_constant=_refuse, object_pairs_hook=object_from
    )
    try:
        data, end = decoder.raw_decode(text, len(text) - len(text.lstrip(_SPACE)))
        rest = text[end:].lstrip(_SPACE)
        # Terraform only asks whether another element follows, and after a closing bracket none does.
        if rest and rest[0] not in "]}":
            raise json.JSONDecodeError("extra data", text, len(text) - len(rest))
    except ValueError as error:
        reason = "it starts with a byte order mark" if text.startswith("\ufeff") else str(error).lower()
        raise refusal(f"the text is not JSON: {reason}", is_blank=not text.strip()) from None
    return data


def _shape(data: Any) -> object:
    if isinstance(data, dict):
        return {key: _shape(part) for key, part in data.items()}
    if isinstance(data, list):
        return list(map(_shape, data))
    return type(data) if isinstance(data, str | bool | None) else Fraction


def _cannot_become(earlier: Any, last: Any) -> bool:
    """Older versions read each value of a key as the type of the last."""
    if isinstance(earlier, dict) and isinstance(last, dict):
        return not earlier.keys() <= last.keys()
    return earlier is not None and any(isinstance(earlier, kind) != isinstance(last, kind) for kind in (dict, list))


def _number(text: str) -> int | Fraction | float:
    number = parse_number(text)
    return math.nan if number is None else number


def _refuse(word: str) -> None:
    raise ValueError(f"{word} is not a number")
