"""Users' text must not steer a terminal or a CI log."""

import re
import sys

_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_UNDECODED = re.compile("[\ud800-\udfff]")


def printable(text: str) -> str:
    """One line, with spaces for its tabs and a stand-in for each byte that is not UTF-8."""
    return _UNDECODED.sub("\ufffd", escaped(text.replace("\t", "    ")))


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def escaped(text: str) -> str:
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def warn(message: str) -> None:
    print(f"tfls: {printable(message)}", file=sys.stderr)


def write_exactly(text: str) -> None:
    """A byte of a file that is not UTF-8 goes out as it came in."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
