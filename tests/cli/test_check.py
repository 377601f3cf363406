import json
import os
import pty
import subprocess
import sys

import pytest

from tests.tools import ROOT
from tfls.checking import checker

COMPARED = 'variable "names" {\n  type = list(string)\n}\nlocals {\n  none = ["😀", var.names == []]\n}\n'


def test_text_has_the_line_a_caret_the_cause_and_the_cure(project, tfls):
    assert tfls(project(COMPARED), "check")[:2] == (
        1,
        """\
warning[impossible-comparison]: a `list(string)` never equals a `tuple([])`, so this is always false
 --> main.tf:5:16
5 |   none = ["😀", var.names == []]
  |                 ^^^^^^^^^^^^^^^
  note: values of different types are never equal, and a comparison converts neither
  see: main.tf:2:10: the type is declared here
  help: test with `length`

1 warning in 1 module.
There may be fixes: `--diff --unsafe-fixes` shows them, and `--fix` applies the safe ones.
""",
    )


def test_a_fix_that_needs_a_choice_is_proved_only_for_json(project, tfls, monkeypatch):
    made = project(
        'variable "name" {\n  type = string\n  default = null\n}\noutput "o" {\n  value = upper(var.name)\n}\n'
    )
    [finding] = json.loads(tfls(made, "check", "--format", "json").out)
    assert "Make it required" in [fix["title"] for fix in finding["fixes"]]
    tried, proven = [], checker.proven
    monkeypatch.setattr(checker, "proven", lambda *given: tried.extend(given[1][0].fixes) or proven(*given))
    assert "Make it required" not in tfls(made, "check", "--fix").out + str(tried)


@pytest.mark.parametrize("form", ["text", "github", "gitlab", "sarif"])
def test_a_report_with_no_edits_works_out_no_fix(project, tfls, monkeypatch, form):
    asked = []
    monkeypatch.setattr(checker, "vetted", lambda *given: asked.append(given) or [])
    assert tfls(project(COMPARED), "check", "--format", form)[0] == 1
    assert not asked


def test_what_fix_leaves_is_listed_with_its_proved_fixes(project, tfls):
    assert tfls(project(COMPARED), "check", "--fix").out.endswith(
        "  fix: Test with `length`\n\n1 warning in 1 module.\n"
        "Fixable: 1 with `--fix --unsafe-fixes`. Add `--diff` to see the edits first.\n"
    )


def test_no_fixes_are_held_out_where_no_rule_has_any(project, tfls):
    assert tfls(project('module "m" {\n  source = "./gone"\n}\n'), "check").out.endswith("1 error in 1 module.\n")


def test_hints_are_worked_out_only_if_asked_for_or_ignored(project, tfls, monkeypatch):
    ignored = "locals {\n  # tfls: ignore[unused-declaration]\n  b = 1\n}\n"
    made = project({"main.tf": "locals {\n  a = 1\n}\n", "ignored.tf": ignored})
    told, discreet = [], checker.discreet
    monkeypatch.setattr(checker, "discreet", lambda *given: told.append(given[2].message) or discreet(*given))
    assert tfls(made, "check").out == "No findings in 1 module.\n"
    assert told == ["`local.b` is never read"]
    assert "`local.a` is never read" in tfls(made, "check", "--hints").out


def test_a_terminal_gets_colour_and_progress(project):
    made = project({"a/main.tf": COMPARED, "b/main.tf": ""})
    reader, terminal = pty.openpty()
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    subprocess.run(
        [sys.executable, "-m", "tfls", "check"], cwd=made.folder, stdout=terminal, stderr=terminal, env=environment
    )
    os.close(terminal)
    shown = os.read(reader, 10_000)
    os.close(reader)
    assert b"Checked 1 of 2 modules" in shown
    assert b"\x1b[1;33mwarning[impossible-comparison]\x1b[0m" in shown


def test_json_counts_characters_from_one(project, tfls):
    (found,) = tfls(project({"a b/main.tf": COMPARED}), "check", "--format", "json").json
    assert {key: found[key] for key in ("file", "line", "column", "end_line", "end_column", "severity", "rule")} == {
        "file": "a b/main.tf", "line": 5, "column": 16, "end_line": 5, "end_column": 31,
        "severity": "warning", "rule": "impossible-comparison",
    }  # fmt: skip
    assert found["related"] == [
        {"file": "a b/main.tf", "line": 2, "column": 10, "message": "the type is declared here"}
    ]
    assert [(fix["title"], fix["safe"], fix["preferred"]) for fix in found["fixes"]] == [
        ("Test with `length`, allowing for null", False, True),
        ("Test with `length`", False, False),
    ]


def test_sarif_names_the_rule_and_the_place(project, tfls):
    (run,) = tfls(project({"a b/main.tf": COMPARED}), "check", "--format", "sarif").json["runs"]
    (result,) = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "impossible-comparison"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b/main.tf"},
        "region": {"startLine": 5, "startColumn": 16, "endLine": 5, "endColumn": 31},
    }


def test_users_text_stays_text_in_annotations_and_on_terminals(project, tfls):
    made = project({"a,b%/main.tf": 'locals {\n  a = tonumber("\\n::error::x%0A") # \x1b[2J\n}\n'})
    (line,) = tfls(made, "check", "--format", "github").out.splitlines()
    assert line.startswith("::error title=tfls (type-error),file=a%2Cb%25/main.tf,line=2,endLine=2,col=16,")
    assert "x%250A" in line
    assert "\x1b" not in tfls(made, "check").out


def test_hints_are_shown_on_request_and_never_fail_the_run(project, tfls):
    made = project('locals {\n  a = tolist([1, "b"])\n}\n')
    assert tfls(made, "check", "--format", "json")[:2] == (0, "[]\n")
    run = tfls(made, "check", "--format", "json", "--hints", "--ignore", "unused-declaration")
    assert (run.status, [found["severity"] for found in run.json]) == (0, ["hint"])


def test_which_folders_and_files_are_checked(project, tfls):
    broken = "locals {\n  a = [\n}\n"
    skipped = [
        ".terraform/modules/m/main.tf",
        ".hidden/main.tf",
        "cdktf.out/stacks/s/assets/m/main.tf",
        "vendor/x/main.tf",
    ]
    checked = ["assets/main.tf", "cdktf.out/stacks/s/main.tf", "main.tf", "other.tf"]
    made = project(
        {**dict.fromkeys(skipped + checked, broken), ".gitignore": "cdktf.out\n", "tfls.toml": 'exclude = ["vendor"]'}
    )
    made.write("other.tf", "locals {\n  b = [\n}\n")
    for jobs in ("1", "2"):
        assert [found["file"] for found in tfls(made, "check", "--format", "json", "--jobs", jobs).json] == checked
    assert [found["file"] for found in tfls(made, "check", "--format", "json", "other.tf").json] == ["other.tf"]


def test_a_file_that_is_not_utf8_is_named_and_the_others_are_checked(project, tfls):
    made = project(COMPARED)
    (made.folder / "latin.tf").write_bytes(b'locals {\n  a = "caf\xe9"\n}\n')
    first, second = tfls(made, "check", "--format", "json").json
    assert (first["file"], first["line"], first["column"]) == ("latin.tf", 2, 11)
    assert first["message"].startswith("the byte 0xe9 is not UTF-8")
    assert second["rule"] == "impossible-comparison"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("  ", "\t "),
        lambda text: text.rstrip("\n"),
        lambda text: text.replace("string)", "string) # \u2028\x0c\x85"),
        lambda text: text.replace("names", "имена"),
    ],
)
def test_files_as_people_save_them_give_the_same_findings(project, tfls, saved):
    clean, other = (tfls(project(text), "check", "--format", "json").json for text in (COMPARED, saved(COMPARED)))
    for fix in (fix for finding in (*clean, *other) for fix in finding["fixes"]):
        # An edit quotes the file's own names.
        fix["edits"] = [edit | {"text": edit["text"].replace("имена", "names")} for edit in fix["edits"]]
    assert other == clean != []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "nowhere"], "nowhere: no such file or folder"),
        (["check", "notes.txt"], "not a Terraform file"),
        (["check", "--terraform-version", "new"], "expected a version such as"),
        (["type", "1 +"], "cannot read `1 +`"),
        (["explain", "lossy-convertion"], "did you mean `lossy-conversion`?"),
    ],
)
def test_a_wrong_call_exits_2_and_says_why(project, tfls, arguments, message):
    run = tfls(project({"main.tf": "", "notes.txt": ""}), *arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('[rules]\nlossy = "off"', "`rules`: there is no rule `lossy`"),
        ('[rules]\ntype-error = "loud"', "`rules`: `type-error` must be one of"),
        ('exclude = "vendor"', "`exclude`: expected a value such as"),
        ("terraform-version = 1.5", "`terraform-version`: expected"),
        ("[[ignore]]\npath = 1", "`ignore`: each entry takes"),
        ("rules = [", "invalid TOML"),
    ],
)
def test_a_bad_setting_names_the_file_and_the_key(project, tfls, settings, message):
    run = tfls(project({"main.tf": COMPARED, "tfls.toml": settings}), "check", "--format", "json")
    assert (run.status, len(run.json)) == (2, 1)
    assert f"tfls.toml: {message}" in run.err


@pytest.mark.parametrize(("chosen", "severities", "status"), [("error", ["error"], 1), ("hint", [], 0), ("off", [], 0)])
def test_a_rule_takes_its_severity_from_the_settings(project, tfls, chosen, severities, status):
    made = project({"m/main.tf": COMPARED, "tfls.toml": f'rules.impossible-comparison = "{chosen}"'})
    run = tfls(made, "check", "--format", "json")
    assert (run.status, [found["severity"] for found in run.json]) == (status, severities)


def test_type_lists_the_module_or_answers_expressions(project, tfls):
    made = project({"m/main.tf": COMPARED + 'output "broken" {\n  value = [\n}\n'})
    assert tfls(made, "type", "-C", "m", "--format", "json").json == {
        "var.names": ["list", "string"],
        "local.none": ["tuple", ["string", "bool"]],
        "output.broken": "dynamic",
    }
    assert (
        tfls(made, "type", "-C", "m", "[for n in var.names : try(tonumber(n), n)]").out == "sequence(number | string)\n"
    )


def test_explain_lists_the_rules_and_prints_a_page(project, tfls):
    assert "lossy-conversion" in tfls(project(""), "explain").out
    assert tfls(project(""), "explain", "lost-order").out == (ROOT / "docs/rules/lost-order.md").read_text("utf-8")


def test_the_examples_each_show_their_fault():
    run = subprocess.run(
        [sys.executable, "-m", "tfls", "check", "examples", "--format", "json"], cwd=ROOT, capture_output=True
    )
    assert [found["rule"] for found in json.loads(run.stdout)] == [
        "escaped-interpolation",
        "null-access",
        "legacy-nested-map",
        "lossy-conversion",
    ]


@pytest.mark.parametrize(
    ("folder", "settings"), [("app/envs", ""), ("vars", 'environment-files = ["vars/{env}.tfvars"]\n')]
)
def test_a_folder_of_tfvars_files_is_checked_against_their_modules(project, tfls, folder, settings):
    root = 'variable "n" { type = number }\noutput "o" { value = [var.n, local.gone] }\n'
    made = project({"app/main.tf": root, f"{folder}/prod.tfvars": 'n = "x"\n', "tfls.toml": settings})
    run = tfls(made, "check", folder, "--format", "json")
    assert ([one["file"] for one in run.json], run.err) == ([f"{folder}/prod.tfvars"], "")
