"""Valid files to cut and mutate, and what must hold of reading any text at all."""

import re
from pathlib import Path

from tests.tools import ROOT
from tfls.syntax import tree
from tfls.syntax.document import parse, parse_template

_BLOCKS = [
    block
    for page in sorted((ROOT / "tests/rules").glob("*.md"))
    for block in re.findall(r"(?ms)^```(\w+) ?([^\n]*)\n(.*?)^```", page.read_text("utf-8"))
]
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
