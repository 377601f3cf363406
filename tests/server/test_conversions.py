"""URIs, positions and Markdown."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfls.markdown import code_block, prose
from tfls.server.positions import Position, offset_of, position_of
from tfls.server.uris import spelled_path
from tfls.syntax.source import Lines


@pytest.mark.parametrize(
    ("uri", "is_windows", "path"),
    [
        ("file:///a%20b/c+d/100%25.tf", False, "/a b/c+d/100%.tf"),
        ("file://localhost/a%23b/main.tf", False, "/a#b/main.tf"),
        ("file:///c%3A/infra/main.tf", True, "C:/infra/main.tf"),
        ("file:///C:/infra/main.tf", True, "C:/infra/main.tf"),
        ("file://host/share/main.tf", True, "//host/share/main.tf"),
        ("untitled:Untitled-1", False, None),
        ("file:///a%00.tf", False, None),
        ("file://[", False, None),
    ],
)
def test_the_path_of_a_uri(uri, is_windows, path):
    assert spelled_path(uri, is_windows) == path


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 9), ("utf-16", 4), ("utf-32", 3)])
def test_columns_count_the_clients_units(encoding, column):
    assert position_of(Lines("a\r\n🙂é\u2028x"), 6, encoding) == Position(1, column)


@given(st.text("a\n🙂é\ud800\u2028"), st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_every_offset_survives_the_round_trip(text, encoding):
    lines, offsets = Lines(text), list(range(len(text) + 1))
    assert [offset_of(lines, position_of(lines, offset, encoding), encoding) for offset in offsets] == offsets


def test_a_position_past_the_end_is_the_end():
    lines = Lines("ab\r\ncd")
    assert [offset_of(lines, Position(line, 99), "utf-16") for line in (0, 1, 7)] == [2, 6, 6]


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("`a_*b` and snake_case stay", "`a_*b` and snake_case stay"),
        ("![x](y) <b> *z* _w_", r"!\[x\](y) \<b\> \*z\* \_w\_"),
        ("  # one\nline", r"\# one line"),
        ("1. odd ` tick", r"1\. odd \` tick"),
    ],
)
def test_prose_stays_text(text, markdown):
    assert prose(text) == markdown


def test_backticks_cannot_close_a_code_block():
    assert code_block('"```"') == '````terraform\n"```"\n````'
