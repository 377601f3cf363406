"""What the formats for programs promise: the edits in JSON, SARIF's texts, and GitLab's code quality report."""

import re

import pytest

TRIMMED = 'output "a" {\n  value = ["é😀", trim(path.root, ".tf")]\n}\n'


def edited(text, edits):
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    for edit in reversed(edits):
        start, end = starts[edit["line"] - 1] + edit["column"], starts[edit["end_line"] - 1] + edit["end_column"]
        text = text[: start - 1] + edit["text"] + text[end - 1 :]
    return text


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("text", [TRIMMED, 'variable "a" {\n  default   = "x"\n  sensitive = true\n}\noutput "a" {\n  value = var.a\n}\n'])  # fmt: skip
def test_the_edits_in_json_do_what_fixing_does_and_outlast_the_cache(project, tfls, text, line_end):
    made = project(text := text.replace("\n", line_end))
    (found,) = first = tfls(made, "check", "--format", "json", "--show-sensitive").json
    assert tfls(made, "check", "--format", "json").json == tfls(made, "check", "--format", "json").json
    assert "sensitive" in text or tfls(made, "check", "--format", "json").json == first
    tfls(made, "check", "--fix", "--unsafe-fixes")
    assert edited(text, found["fixes"][0]["edits"]) == made.read() != text


def test_edits_that_hold_a_secret_are_listed_only_on_request(project, tfls):
    made = project('locals {\n  a = split(sensitive("hunter-2"), "-")\n}\noutput "a" {\n  value = nonsensitive(local.a)\n}\n')  # fmt: skip
    withheld, shown = (tfls(made, "check", "--format", "json", *flags) for flags in ([], ["--show-sensitive"]))
    assert ([fix["edits"] for fix in withheld.json[0]["fixes"]], "hunter" in withheld.out) == ([None], False)
    assert "hunter-2" in shown.json[0]["fixes"][0]["edits"][1]["text"]


def test_each_sarif_rule_is_described_in_full_and_with_no_placeholder(project, tfls):
    rules = tfls(project(""), "check", "--format", "sarif").json["runs"][0]["tool"]["driver"]["rules"]
    texts = [text for rule in rules for part in ("shortDescription", "fullDescription", "help") for text in rule[part].values()]  # fmt: skip
    assert not [text for text in texts if re.search("[{}]", text.replace("{{", "").replace("}}", ""))]
    assert all(0 < len(rule["fullDescription"]["text"]) <= 1024 for rule in rules)


def test_a_linked_file_is_reported_once_under_its_own_name(project, tfls):
    made = project({".git/HEAD": "", "shared/a.in": TRIMMED})
    for name in ("test", "live"):
        (made.folder / name).mkdir()
        (made.folder / name / "a.tf").symlink_to("../shared/a.in")
    (result,) = tfls(made, "check", "--format", "sarif").json["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "shared/a.in"}
    assert tfls(made, "check", "--format", "github").out.count("file=") == 1


def test_gitlab_tells_like_findings_apart_and_knows_them_after_a_move(project, tfls):
    def report(lead):
        text = f'{lead}output "a" {{\n  value = [var.gone, var.gone]\n}}\n'
        return tfls(project({"a/main.tf": text, "b/main.tf": text}), "check", "--format", "gitlab").json

    before, after = report(""), report("# More\n")
    assert len({row["fingerprint"] for row in before}) == len(before) > 1
    assert [row["fingerprint"] for row in after] == [row["fingerprint"] for row in before]
    assert {name: part for name, part in before[0].items() if name != "fingerprint"} == {
        "description": "`var.gone` is not declared in this module",
        "check_name": "unknown-reference",
        "severity": "major",
        "location": {"path": "a/main.tf", "lines": {"begin": 2, "end": 2}},
    }
