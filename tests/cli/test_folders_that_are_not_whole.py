"""A tool may add files to a folder, or fill them in, before Terraform runs. Only evidence of that excuses a fault."""

import pytest

APP = 'variable "size" {}\nresource "terraform_data" "a" {\n  input = [var.size, var.region]\n}\n'
REGION = 'variable "region" {}\n'
ALIASED = 'provider "acme" {}\nresource "acme_a" "a" {\n  provider = acme.west\n}\n'
OTHER = {"other/main.tf": 'resource "terraform_data" "b" {}\n'}
CALL = 'module "a" {\n  source = "../modules/state"\n}\n'


def resource(value):
    return f'resource "terraform_data" "a" {{\n  input = {value}\n}}\n'


NOT_WHOLE = {
    "a fragment declares it": ({"app/main.tf": APP, "shared/common.tf": REGION}, "`shared/common.tf` declares"),
    "a script copies it": (
        {
            "app/main.tf": APP,
            "base/main.tf": REGION + 'resource "terraform_data" "b" {\n  input = var.region\n}\n',
            "Makefile": "plan:\n\tcp base/*.tf app/\n",
        },
        "`base/main.tf` declares `var.region`",
    ),
    "a script writes it": ({"app/main.tf": APP, "ci/run.sh": f"cat > x.tf <<E\n{REGION}E\n"}, "`ci/run.sh` declares"),
    "a template here": ({"app/main.tf": APP, "app/more.tf.j2": REGION}, "`more.tf.j2` is a template"),
    "a template elsewhere": ({"app/main.tf": APP, "templates/more.tmpl": REGION}, "`templates/more.tmpl` declares"),
    "git ignores a file": ({"app/main.tf": APP, "app/.gitignore": "generated.tf\n"}, "git ignores `generated.tf`"),
    "git ignores the providers": ({"app/main.tf": ALIASED, ".gitignore": "provider.tf\n"}, "git ignores `provider.tf`"),
    "a Makefile makes a file": ({"app/main.tf": APP, "app/Makefile": "gen.tf:\n\t./gen > $@\n"}, "names `gen.tf`"),
    "Jinja": ({"app/main.tf": "{% if a %}\n" + resource("{{ size }}") + "{% endif %}\n"}, "has placeholders"),
    "branches in comments": (
        {"app/main.tf": "locals {\n# <% if a %>\n  a = 1\n# <% else %>\n  a = 2\n# <% end %>\n}\n"},
        "has placeholders",
    ),
    "ERB in a string": ({"app/main.tf": resource("jsondecode(\"<%= output('a') %>\")")}, "has placeholders"),
    "a pipeline's token": ({"app/main.tf": resource('cidrhost("__CIDR__", 1)')}, "has placeholders"),
    "a bare variable of a shell": ({"app/main.tf": resource("$SIZE")}, "has placeholders"),
    "a quoted variable that a script fills in": (
        {"app/main.tf": resource('"${NAME}-a"'), "run.sh": "fill < main.tf > out/main.tf\n"},
        "has placeholders",
    ),
    "a script copies a call": ({"app/state.tf": CALL, "Makefile": "a:\n\tsed s/A/b/ <app/state.tf >a.tf\n"}, "copies"),
    "it makes nothing": ({"app/data.tf": "locals {\n  a = var.region\n}\n", **OTHER}, "it makes nothing"),
    "it lacks most names": ({"app/main.tf": resource("[var.a, var.b, var.c]"), **OTHER}, "lacks 3 declarations"),
}
WHOLE = {
    "nothing explains it": {"app/main.tf": APP, **OTHER},
    "a whole module declares it": {"app/main.tf": APP, "other/main.tf": REGION + resource("var.region")},
    "the fragment would clash": {"app/main.tf": APP, "shared/common.tf": REGION + 'variable "size" {}\n'},
    "it is a slip": {"app/main.tf": APP.replace("var.region", "var.szie"), "app/.gitignore": "generated.tf\n"},
    "it is called as it is": {
        "app/main.tf": APP,
        "shared/common.tf": REGION,
        "main.tf": 'module "a" {\n  source = "./app"\n  size = 1\n}\n',
    },
    "git ignores overrides and settings": {"app/main.tf": APP, ".gitignore": "*_override.tf\nbackend.tf\n"},
    "the ignored file is there": {"app/main.tf": APP, "app/mine.tf": "", "app/.gitignore": "mine.tf\n"},
    "a script only reads a call": {"app/main.tf": CALL, "run.sh": "terraform fmt app/main.tf\ncp a.tf app/main.tf\n"},
    "a backup declares it": {"app/main.tf": APP, "app/variables.tf.bak": REGION},
    "a service's own placeholders": {"app/main.tf": resource('jsondecode("{\\"text\\": \\"it is {{value}}\\",}")')},
    "an object in an object": {"app/main.tf": resource("{{ a = 1 }}")},
    "a shell's variable": {"app/main.tf": resource('"echo ${HOME}"'), "run.sh": "terraform fmt main.tf\n"},
}


@pytest.mark.parametrize(("files", "why"), NOT_WHOLE.values(), ids=NOT_WHOLE)
def test_it_gets_one_line_and_no_finding(project, tfls, files, why):
    run = tfls(project(files), "check", "--strict", "--list-unchecked", "--format", "json")
    assert (run.status, run.json["findings"]) == (1, [])
    [gap] = [row for row in run.json["not_checked"] if row["kind"] == "part"]
    assert gap["name"] == "app"
    assert why in gap["detail"]


@pytest.mark.parametrize("files", WHOLE.values(), ids=WHOLE)
def test_without_evidence_it_stays_an_error(project, tfls, files):
    run = tfls(project(files), "check", "--list-unchecked", "--format", "json")
    assert ("app/main.tf", "error") in {(row["file"], row["severity"]) for row in run.json["findings"]}
    assert "part" not in {row["kind"] for row in run.json["not_checked"]}


@pytest.mark.parametrize(("folder", "found"), [("stage-template", []), ("example", ["missing-module"])])
def test_the_sources_of_a_template_start_from_where_it_is_copied_to(project, tfls, folder, found):
    rows = tfls(project({f"{folder}/main.tf": CALL}), "check", "--format", "json").json
    assert [row["rule"] for row in rows] == found


def test_other_faults_in_such_a_folder_are_warnings(project, tfls):
    files = {"app/main.tf": APP + 'output "o" {\n  value = [var.szie, [] + 1]\n}\n', "shared/common.tf": REGION}
    rows = tfls(project(files), "check", "--format", "json").json
    assert [(row["severity"], row["rule"]) for row in rows] == [
        ("warning", "unknown-reference"),
        ("warning", "type-error"),
    ]


UNREAD = 'variable "cidrs" {\n  default = []\n}\nresource "terraform_data" "a" {}\n'
REQUIRED = UNREAD.replace("default = []", "type = list(string)")
BACKEND = 'terraform {\n  backend "local" {}\n}\n'


@pytest.mark.parametrize(
    ("files", "severity", "setter"),
    [
        ({"modules/a/main.tf": UNREAD}, "hint", None),
        ({"modules/a/main.tf": REQUIRED}, "warning", None),
        ({"modules/a/main.tf": REQUIRED, "live/main.tf": BACKEND}, "hint", None),
        ({"a/main.tf": UNREAD, "main.tf": 'module "a" {\n  source = "./a"\n  cidrs = []\n}\n'}, "warning", "main.tf"),
        ({"main.tf": UNREAD, "envs/prod.tfvars": "cidrs = []\n"}, "warning", "envs/prod.tfvars"),
        ({"main.tf": UNREAD, "terragrunt.hcl": "inputs = { cidrs = [] }\n"}, "warning", "terragrunt.hcl"),
    ],
)
def test_an_unread_variable_is_a_warning_where_someone_sets_it_or_must(project, tfls, files, severity, setter):
    [row] = tfls(project(files), "check", "--hints", "--select", "unused-variable", "--format", "json").json
    assert (row["severity"], [place["file"] for place in row["related"]]) == (severity, [setter] * bool(setter))


@pytest.mark.parametrize(("tfvars", "expected"), [('env = "prod"\n', []), ('size = "prod"\n', ["type-error"])])
def test_an_empty_default_that_tfvars_elsewhere_replace_is_a_stand_in(project, tfls, tfvars, expected):
    module = BACKEND + 'variable "env" {\n  default = []\n}\n' + resource('"a-${var.env}"')
    made = project({"stacks/a/main.tf": module, "environments/prod.tfvars": tfvars})
    assert [row["rule"] for row in tfls(made, "check", "--format", "json").json] == expected


def test_a_description_must_escape_what_it_quotes(project):
    text = 'variable "a" {\n  description = "Defaults to $${var.a} here"\n}\noutput "a" {\n  value = var.a\n}\n'
    assert project({"main.tf": text}).findings() == []


def test_a_root_that_links_to_a_shared_file_is_whole(project, tfls):
    made = project(
        {
            "shared/common.tf": 'output "o" { value = var.region }\n',
            "prod/main.tf": 'resource "terraform_data" "a" {}\n',
        }
    )
    (made.folder / "prod/common.tf").symlink_to("../shared/common.tf")
    found = tfls(made, "check", "--format", "json").json
    assert [(one["file"], one["severity"]) for one in found] == [("prod/common.tf", "error")]
