"""What is not checked, and what a team needs to adopt tfls."""

import pytest

TYPO = 'variable "size" {\n  defualt = 1\n}\noutput "size" {\n  value = var.size\n}\n'
NUMBER = 'variable "size" {\n  type = number\n}\noutput "size" {\n  value = var.size\n}\n'
UNSEEN = {
    "main.tf": 'module "a" {\n  source = "acme/a/aws"\n}\nresource "cloudflare_zone" "a" {}\nresource "aws_vpc" "a" {}\n'
    'provider "aws" {\n  version = "~> 2.0"\n}\n',
    "envs/prod.tfvars": "",
    "checks/a.tftest.hcl": "",
}


def rules(run):
    return [row["rule"] for row in run.json]


def test_what_was_not_checked_is_the_last_line_and_fails_only_if_strict(project, tfls):
    made = project(UNSEEN)
    run = tfls(made, "check")
    assert run.status == 0
    assert run.out.splitlines()[-1] == (
        "Not checked: 1 module that is not installed, the provider cloudflare and names in your version of the provider"
        " aws (`tfls fetch`), 1 tfvars file (set `environment-files` or `var-files`), 1 test file (name them)."
    )
    strict = tfls(made, "check", "--strict", "--format", "json")
    assert (strict.status, strict.json) == (1, [])
    assert strict.err.startswith("Not checked: ")


def test_a_name_that_a_newer_provider_may_have_is_not_called_checked(project, tfls):
    queue = 'resource "aws_sqs_queue" "a" {\n  %s = 1\n}\n'
    assert tfls(project(queue % "delay_seconds"), "check", "--strict").status == 0
    made = project(queue % "zz_invented" + 'output "a" {\n  value = aws_sqs_queue.a.zz_other\n}\n')
    run = tfls(made, "check")
    assert (run.status, tfls(made, "check", "--strict").status) == (0, 1)
    assert "2 names that only another version of a provider could have (`tfls fetch`)" in run.out


def test_a_module_that_was_checked_whole_says_nothing_more(project, tfls):
    made = project({"main.tf": NUMBER, "envs/prod.tfvars": "size = 1\n", "tfls.toml": 'var-files = ["envs/*"]'})
    run = tfls(made, "check", "--strict")
    assert (run.status, "Not checked" in run.out + run.err) == (0, False)


def test_a_named_tfvars_or_test_file_is_checked_against_the_module_above(project, tfls):
    test = 'run "a" {\n  variables {\n    size = "big"\n  }\n}\n'
    made = project({"main.tf": NUMBER, "fixtures/prod.tfvars": 'size = "big"\n', "checks/a.tftest.hcl": test})
    assert rules(tfls(made, "check", "--format", "json")) == []
    assert rules(tfls(made, "check", "fixtures/prod.tfvars", "--format", "json")) == ["invalid-value"]
    assert rules(tfls(made, "check", "checks/a.tftest.hcl", "--format", "json")) == ["invalid-test"]


def test_an_open_tfvars_file_is_checked_against_the_module_above(project):
    made = project({"main.tf": NUMBER, "envs/prod.tfvars": ""})
    made.workspace.files.set_buffer(made.folder / "envs/prod.tfvars", "szie = 1\n")
    assert [finding.rule for finding in made.findings()] == ["dropped-attribute"]


def test_a_typo_in_one_tfvars_file_is_not_hidden_by_another(project):
    made = project({"main.tf": NUMBER, "dev.tfvars": "size = 1\n", "prod.tfvars": "szie = 1\n"})
    assert [finding.location.path.name for finding in made.findings()] == ["prod.tfvars"]


def test_select_and_ignore_choose_what_is_reported_and_fixed(project, tfls):
    made = project({"main.tf": TYPO + 'variable "spare" {}\n', "tfls.toml": 'rules = { unused-variable = "off" }'})
    assert rules(tfls(made, "check", "--format", "json", "--select", "unused-variable,type-error")) == [
        "unused-variable"
    ]
    assert tfls(made, "check", "--ignore", "unknown-argument", "--fix", "--unsafe-fixes").status == 0
    assert "defualt" in made.read()
    wrong = tfls(made, "check", "--select", "unused-varible")
    assert (wrong.status, "did you mean `unused-variable`" in wrong.err) == (2, True)


def test_extend_adds_to_another_file_whose_patterns_stay_its_own(project, tfls):
    made = project(
        {
            "tfls.toml": 'exclude = ["team/old"]\nrules = { unknown-argument = "warning", unused-variable = "off" }',
            "team/tfls.toml": 'extend = "../tfls.toml"\nexclude = ["older"]\nrules = { unused-variable = "error" }',
            "team/main.tf": TYPO + 'variable "spare" {}\n',
            "team/old/main.tf": TYPO,
            "team/older/main.tf": TYPO,
        }
    )
    found = [(row["file"], row["severity"]) for row in tfls(made, "check", "--format", "json").json]
    assert found == [("team/main.tf", "warning"), ("team/main.tf", "error")]


@pytest.mark.parametrize(
    ("value", "cause"), [('"gone.toml"', "no such file"), ('"tfls.toml"', "leads back"), ("1", "expected a value")]
)
def test_a_bad_extend_is_named(project, tfls, value, cause):
    run = tfls(project({"main.tf": NUMBER, "tfls.toml": f"extend = {value}"}), "check")
    assert (run.status, cause in run.err) == (2, True)


def test_a_baseline_hides_known_findings_wherever_they_move_and_no_new_one(project, tfls):
    made = project({"main.tf": TYPO, "other/main.tf": TYPO})
    assert tfls(made, "check", "--write-baseline").status == 0
    assert made.read() == TYPO
    made.write("main.tf", "\r\n\r\n" + TYPO.replace("\n", "\r\n"))
    assert tfls(made, "check").status == 0
    assert made.findings() == []
    made.write("main.tf", TYPO + TYPO.replace("size", "count_"))
    assert [row["line"] for row in tfls(made, "check", "--format", "json").json] == [8]


def test_writing_a_baseline_for_one_folder_keeps_the_rest(project, tfls):
    made = project({"a/main.tf": TYPO, "b/main.tf": TYPO})
    tfls(made, "check", "--write-baseline")
    made.write("a/main.tf", NUMBER)
    tfls(made, "check", "a", "--write-baseline")
    assert ("a/main.tf" in made.read("tfls-baseline.json"), "b/main.tf" in made.read("tfls-baseline.json")) == (
        False,
        True,
    )


def test_a_damaged_baseline_is_named_and_kept(project, tfls):
    made = project({"main.tf": TYPO, "tfls-baseline.json": "<<<<<<< ours"})
    for arguments in ([], ["--write-baseline"]):
        run = tfls(made, "check", *arguments)
        assert (run.status, "is not a baseline" in run.err) == (2, True)
    assert made.read("tfls-baseline.json") == "<<<<<<< ours"


def test_a_sarif_fingerprint_survives_a_move(project, tfls):
    def fingerprints(text):
        results = tfls(project(text), "check", "--format", "sarif").json["runs"][0]["results"]
        return [result["partialFingerprints"] for result in results]

    assert fingerprints(TYPO) == fingerprints("# Moved.\n" + TYPO) != fingerprints(TYPO.replace("size", "other"))


def test_with_callers_finds_what_a_changed_module_breaks(project, tfls):
    made = project({"main.tf": 'module "a" {\n  source = "./a"\n}\n', "a/main.tf": NUMBER})
    assert rules(tfls(made, "check", "a/main.tf", "--format", "json")) == []
    assert rules(tfls(made, "check", "a/main.tf", "--with-callers", "--format", "json")) == ["missing-argument"]


def test_a_stale_ignore_is_shown_and_does_not_fail(project, tfls):
    text = TYPO.replace("1\n", "1 # tfls: ignore[unknown-argument, lost-order]\n")
    made = project(text + 'output "text" {\n  value = "# tfls: ignore[text]"\n}\n')
    run = tfls(made, "check")
    assert (run.status, run.out.count("hint[unused-ignore]"), "no `lost-order` here" in run.out) == (0, 1, True)
    assert tfls(made, "check", "--format", "json").json == []


def test_an_ignore_that_a_caller_may_need_is_not_stale(project, tfls):
    child = 'variable "a" {}\noutput "a" {\n  value = var.a + 1 # tfls: ignore[type-error]\n}\n'
    made = project({"main.tf": 'module "a" {\n  source = "./a"\n  a      = []\n}\n', "a/main.tf": child})
    assert tfls(made, "check").out.startswith("No findings")
