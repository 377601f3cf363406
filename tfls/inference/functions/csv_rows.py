"""The rows that `csvdecode` reads from a text. It is stricter than Python's reader about quotes."""

import re
from collections.abc import Iterator

from tfls.values.faults import refusal

_FIELD = re.compile(r'(?:"(?P<quoted>(?:[^"]++|"")*+)"|(?P<plain>[^",\n]*+))(?P<end>,|\n|\Z)')


def read_csv(text: str) -> list[list[str]]:
    """The header, and the rows. Raises `FaultError` where Terraform fails."""
    rows = list(_rows(text.replace("\r\n", "\n").removesuffix("\r")))
    if not rows:
        raise refusal("the text has no header", is_blank=True)
    if len(set(rows[0])) < len(rows[0]):
        raise refusal("the header names a column twice")
    if any(len(row) != len(rows[0]) for row in rows):
        raise refusal(f"a row does not have the {len(rows[0])} fields of the header")
    return rows


def _rows(text: str) -> Iterator[list[str]]:
    row: list[str] = []
    position = 0
    while row or position < len(text):
        if not (field := _FIELD.match(text, position)):
            line = text.count("\n", 0, position) + 1
            raise refusal(f'at line {line}, a `"` neither encloses a whole field nor is doubled inside one')
        position = field.end()
        if row or field[0] != "\n":
            row.append(field["plain"] if field["quoted"] is None else field["quoted"].replace('""', '"'))
        if row and field["end"] != ",":
            yield row
            row = []
