import json
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.projects import Project
from tests.syntax.samples import AWKWARD, SAMPLES, assert_formats, assert_reads, assert_tokenizes
from tfls.language.file_kinds import model_of
from tfls.syntax import tree
from tfls.syntax.document import parse

PIECES = [
    *'"{}[]()\\\n,.:=?*#é',
    "${",
    "%{",
    '\\"',
    "<<E\n",
    "\nE\n",
    "/*",
    "*/",
    "\r\n",
    "for ",
    " in ",
    "null",
    "...",
    "",
]
mutations = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 0, 1, 5, 40, 10_000]), st.sampled_from(PIECES)),
    min_size=1,
    max_size=4,
)


def versions_of(text, changes):
    for fraction, cut, piece in changes:
        at = int(fraction * len(text))
        text = text[:at] + piece + text[at + cut :]
        yield text


def outline(document):
    nodes = (node for item in document.items for node in tree.walk(item))
    remarks = [(remark.kind, remark.message, remark.place.start, remark.place.end) for remark in document.remarks]
    return [(type(node), node.start, node.end) for node in nodes], remarks


@settings(max_examples=400)
@given(
    st.sampled_from([(reader, text) for reader, texts in SAMPLES.items() for text in texts * (60 // len(texts) or 1)]),
    mutations,
)
def test_any_text_is_read_with_ranges_inside_it(sample, changes):
    for text in versions_of(sample[1], changes):
        assert_reads(sample[0], text)
        assert_tokenizes(text)


@settings(max_examples=400)
@given(st.sampled_from([*SAMPLES["native"][::8], *AWKWARD.split("\n\n")]), mutations)
def test_formatting_keeps_the_meaning_and_is_final(sample, changes):
    for text in (sample, *versions_of(sample, changes)):
        assert_formats(text)


@settings(max_examples=400)
@given(st.sampled_from(SAMPLES["native"]), mutations, st.booleans())
def test_parsing_after_edits_equals_parsing_afresh(sample, changes, legacy):
    document = parse(Path("main.tf"), sample, legacy)
    for text in (*versions_of(sample, changes), sample):
        document = parse(document.path, text, legacy, document)
        assert outline(document) == outline(parse(document.path, text, legacy))


STACK = {
    "//": {"metadata": 1},
    "variable": {"a": {"type": "list(string)", "validation": [{"condition": "${var.a != []}"}]}, "b": {}},
    "locals": [{"n": 12, "s": 'é"${var.a[0]}'}, {"n": True, "o": {"${local.s}": [None]}}],
    "resource": [
        {"box": {"a": {"count": 1, "rule": {"dynamic": {"m": {"for_each": "${var.a}"}}}}, "b": [{}, {"k": "${"}]}},
        {"box": {"c": {"lifecycle": {"ignore_changes": ["k"]}}}},
    ],
}
JSON_PIECES = [*'"{}[],:\n 1.x', '"k": 1,', '"box": {"z": {}},', '}, "locals": {', '}}, "box": {"a": {', "${", ""]


@settings(max_examples=400)
@given(
    st.sampled_from(["main.tf.json", "a.tfvars.json"]),
    st.sampled_from([json.dumps(STACK, indent=indent) for indent in (None, 0, 2)]),
    st.lists(st.tuples(st.integers(0, 999), st.sampled_from([0, 0, 1, 9]), st.sampled_from(JSON_PIECES)), max_size=5),
)
def test_parsing_json_after_edits_equals_parsing_afresh(name, sample, changes):
    path, shape = Path(name), model_of(name)
    document = parse(path, sample, shape=shape)
    for text in (*versions_of(sample, [(at / 1000, cut, piece) for at, cut, piece in changes]), sample):
        document = parse(path, text, previous=document, shape=shape)
        assert outline(document) == outline(parse(path, text, shape=shape))


@settings(max_examples=200)
@given(sample=st.sampled_from(SAMPLES["native"]), changes=mutations)
def test_any_text_is_checked_with_findings_inside_it(tmp_path_factory, sample, changes):
    *_, text = versions_of(sample, changes)
    for finding in Project(tmp_path_factory.mktemp("mutant"), " " + text).findings(hints=True):
        assert 0 <= finding.location.start <= finding.location.end <= len(text) + 1
