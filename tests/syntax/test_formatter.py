import random

import pytest

from tests.syntax.samples import AWKWARD, SAMPLES
from tests.tools import run_terraform
from tfls.syntax.formatter import NotFormattedError, formatted
from tfls.syntax.tokens import tokenize

IN_TEMPLATE = ("text", "end-quote", "end-heredoc", "sequence")


def upset(text, rng):
    """The same tokens, with other blank space between them."""
    pieces, position, last = [], 0, ""
    for token in tokenize(text):
        gap = text[position : token.start]
        if token.kind not in IN_TEMPLATE and last not in ("comment", "end-heredoc") and token.shape != "::" != last:
            gap = rng.choice([" ", "   ", "\t", gap] if gap else ["", "", " "])
        pieces += gap, token.text
        position, last = token.end, token.shape
    return "".join(pieces)


def is_valid(text):
    try:
        return formatted(text) is not None
    except NotFormattedError:
        return False


def test_formats_as_terraform_does(tmp_path):
    rng = random.Random(0)
    valid = [text for text in SAMPLES["native"] if is_valid(text)]
    texts = [AWKWARD, *(upset(text, rng) for text in [AWKWARD] * 10 + valid)]
    texts += [text.replace("\n", "\r\n") for text in texts[:3]]
    texts += ["", "a=1", "a=1 \t", "a=1\nbbb=2 /* x */", "\ufeffa=1\n", "a {\n  \n}\n\n\n", "a=<<X\n  X  \n"]
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.tf").write_bytes(text.encode())
    run = run_terraform(tmp_path, "fmt", "-no-color")
    assert (run.returncode, len(valid) > 50) == (0, True), run.stderr
    for number, text in enumerate(texts):
        assert formatted(text) == (tmp_path / f"{number}.tf").read_bytes().decode()


@pytest.mark.parametrize(
    "text",
    [
        "a = b[true]\n",
        'a "b$c" "$${d}" {}\n',
        'a = "${(b)\n  ? c\n: (d)}"\n',
        'a = "${b # c\n? d : e}"\n',
        'a = "${<<X\nb\nX\n}" # c\n',
    ],
)
def test_keeps_what_terraform_would_break(text):
    assert formatted(text) == text


def test_unwraps_every_level_at_once():
    assert formatted('a = "${"${b}"}"\n') == "a = b\n"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a=1\nb = [\n", "line 2"),
        ("a=1\na=2\n", "line 2: `a` is set twice"),
        ('a="\\d"\n', "line 1: this backslash"),
        ("a = b . 0 . 1\n", "formatting would break it"),
        ("a = 1 .5\n", "formatting would break it"),
    ],
)
def test_refuses_what_does_not_parse(text, reason):
    with pytest.raises(NotFormattedError, match=reason):
        formatted(text)


def test_a_range_changes_only_its_lines():
    text = 'a="${x}"\nbb="${y}"\nccc="${[\n1]}"\n'
    assert formatted(text, text.index("bb") + 1, text.index("ccc") + 1) == 'a="${x}"\nbb = y\nccc = "${[\n1]}"\n'


def test_legacy_text_keeps_its_spellings():
    text = 'variable a {\ntype="list"\ndefault="${ b }"\n}\n'
    assert formatted(text, legacy=True) == 'variable a {\n  type    = "list"\n  default = "${b}"\n}\n'
