"""Valid files to cut and mutate, and what must hold of reading any text at all."""

import itertools
import re
from pathlib import Path

from tests.tools import ROOT
from tfls.syntax import tree
from tfls.syntax.document import parse, parse_template
from tfls.syntax.formatter import NotFormattedError, formatted
from tfls.syntax.tokens import tokenize

_BLOCKS = [
    block
    for page in sorted((ROOT / "tests/rules").glob("*.md"))
    for block in re.findall(r"(?ms)^```(\w+) ?([^\n]*)\n(.*?)^```", page.read_text("utf-8"))
]
AWKWARD = (ROOT / "tests/syntax/awkward.hcl").read_text("utf-8")
SAMPLES = {
    "native": [text for language, _, text in _BLOCKS if language == "hcl"],
    "json": [
        (ROOT / "examples/escaped-quotes/cdk.tf.json").read_text(),
        *(text for _, name, text in _BLOCKS if name.endswith(".tf.json")),
    ],
    "template": [
        '%{ if a ~}\n${jsonencode({ b = "c${d}" })} $${e}\n%{~ else }${f[\\"g\\"]}%{ endif }',
        *(text for _, name, text in _BLOCKS if name.endswith(".tftpl")),
    ],
}


def assert_reads(reader, text):
    """No exception, and every range lies within the file."""
    if reader == "template":
        documents = [parse_template(Path("a.tftpl"), text)]
    else:
        documents = [parse(Path("a.tf.json" if reader == "json" else "a.tf"), text, legacy) for legacy in (False, True)]
    for document in documents:
        nodes = [node for item in document.items for node in tree.walk(item)]
        for node in (*nodes, *(remark.place for remark in document.remarks)):
            assert 0 <= node.start <= node.end <= len(text), node


def assert_tokenizes(text):
    """The tokens are in order, and hold everything but blank space."""
    for as_template, legacy in itertools.product((False, True), repeat=2):
        position = 0
        for token in tokenize(text, as_template=as_template, legacy=legacy):
            assert position <= token.start
            assert not text[position : token.start].strip(" \t\r\ufeff")
            assert text[token.start : token.end] == token.text
            position = token.end
        assert not text[position:].strip(" \t\r\ufeff")


def assert_formats(text):
    """Spacing changes no token, respelling changes no meaning, and a second run changes nothing."""
    try:
        once = formatted(text)
    except NotFormattedError:
        return
    assert formatted(once) == once
    assert _meaning(once) == _meaning(text)
    assert _spellings(formatted(text, legacy=True)) == _spellings(text)


def _spellings(text):
    return "".join(token.text for token in tokenize(text)), [token.kind for token in tokenize(text)].count("name")


def _meaning(text):
    """The tree, less the wrappers and the spellings of labels and types that formatting may change."""

    def meaning(node):
        if isinstance(node, tree.Block):
            return node.name, len(node.labels), [meaning(item) for item in node.items]
        if isinstance(node, tree.Attribute) and node.name == "type":
            return "type"
        node = tree.unwrap(node)
        own = [getattr(node, field, None) for field in ("name", "operator", "value", "expands", "groups")]
        return type(node), [part for part in own if not isinstance(part, tree.Node)], [*map(meaning, node.children())]

    return [meaning(item) for item in parse(Path("a.tf"), text).items]
