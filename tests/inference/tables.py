"""Tables of cases, with a row on each line and `¦` between its cells."""

import json

import pytest

from tfls.inference.failures import Reach
from tfls.inference.wording import message_of


def table(names, text):
    rows = [[cell.strip() for cell in line.split("¦")] for line in text.strip().splitlines()]
    return pytest.mark.parametrize(names.split(), rows, ids=[row[0] for row in rows])


def check(inferred, expected):
    """`expected` is a type, then ` is ` and JSON if the value is known; or `fails: ` or `may fail: ` and some words."""
    verdict, _, words = expected.partition(": ")
    if verdict in ("fails", "may fail"):
        [failure] = inferred.failures
        assert words in message_of(failure)
        assert (failure.reach is not Reach.ALWAYS) == (verdict == "may fail")
        return
    type_, _, constant = expected.partition(" is ")
    assert [message_of(failure) for failure in inferred.failures] == []
    assert (inferred.type, inferred.constant) == (type_, json.loads(constant) if constant else ...)
