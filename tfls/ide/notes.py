"""What a hover says below the type."""

from dataclasses import dataclass

from tfls.checking.findings import Location
from tfls.syntax.tokens import tokenize

_LONGEST_CODE = 160


@dataclass(frozen=True)
class Note:
    """A sentence, with code in backticks, the place that it is about, and a web page that says more."""

    text: str
    place: Location | None = None
    page: str | None = None
    code: str = ""


def code(source: str) -> str:
    """Between backticks. One of its own would end it, so that is spelt as HCL's escape."""
    escaped = on_one_line(source, _LONGEST_CODE).replace("`", r"\u0060")
    return f"`{escaped}`"


def on_one_line(source: str, width: int) -> str:
    """Without comments, and with a comma where a line break parted two entries."""
    text, last, has_broken = "", None, False
    for token in tokenize(source):
        if token.kind in ("newline", "comment"):
            has_broken |= token.kind == "newline"
            continue
        is_new_entry = has_broken and token.kind in ("name", "quote") and last and last.depth_change <= 0
        ends_value = last and (last.kind != "symbol" or last.depth_change < 0)
        text += "," * bool(is_new_entry and ends_value) + " " * bool(last and last.end < token.start)
        text, last, has_broken = text + token.text[: width + 1].replace("\n", " ").replace("\r", ""), token, False
        if len(text) > width:
            return text[: width - 1] + "…"
    return text
