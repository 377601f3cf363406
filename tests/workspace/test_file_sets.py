"""`fileset` and `fileexists`, and the YAML factories that are built on them."""

import json

from tests.tools import applied_outputs
from tfls import limits
from tfls.scenarios.listing import defaults_of
from tfls.scenarios.scenario import evaluation_of
from tfls.values.constants import to_python

FILES = ["a.yaml", "b.yml", ".c.yaml", "sub/x.yaml", "sub/deep/y.yaml", ".hidden/h.yaml", "../e/z.yaml"]
PATTERNS = """
    * ** **/*.yaml **.yaml *.{yaml,yml} *.y{a,}ml sub/** sub/**/* sub/*/ ./*.yaml ../e/* [ab].* [^a].* [a-b].* */* a.yaml
    /a.yaml sub ?.y*ml **/**/y.yaml nothing/* *.YAML
""".split()  # noqa: SIM905


def output(expression):
    return f'output "o" {{\n  value = {expression}\n}}\n'


def in_scenario(made):
    module = made.workspace.module(made.folder)
    return evaluation_of(module, defaults_of(module)).outputs()["o"].value


def test_the_same_files_are_found_as_by_terraform(project):
    calls = [f'fileset("d", {json.dumps(pattern)})' for pattern in PATTERNS]
    calls += ['fileset("gone", "*")', 'fileset(abspath("d"), "*")', 'fileset(pathexpand("d"), "*")']
    calls += ['fileexists("d/a.yaml")', 'fileexists("${path.module}/gone")']
    made = project({"main.tf": output(f"[{', '.join(calls)}]"), **{f"d/{name}": "" for name in FILES}})
    (made.folder / "d/link").symlink_to("../e")
    assert to_python(in_scenario(made)) == applied_outputs(made.folder)["o"]


def test_a_factory_in_a_child_reads_from_the_root_and_follows_the_disk(project):
    factory = '{ for name in fileset(var.data, "*.yaml") : name => yamldecode(file("${var.data}/${name}")).size }'
    made = project(
        {
            "main.tf": 'module "m" {\n  source = "./m"\n  data = "data"\n}\n' + output("module.m.o"),
            "m/main.tf": 'variable "data" {\n  type = string\n}\n' + output(factory),
            "data/a.yaml": "size: 1\n",
        }
    )
    assert to_python(in_scenario(made)) == {"a.yaml": 1}
    made.write("data/b.yaml", "size: 2\n")
    assert to_python(in_scenario(made)) == {"a.yaml": 1, "b.yaml": 2}


def test_a_file_that_a_build_may_write_raises_no_finding(project):
    made = project(output('upper(fileexists("built.txt") ? file("built.txt") : "")'))
    assert made.findings() == []
    assert project(output('tolist(fileset(path.module, "build/*"))[0]')).findings() == []


def test_what_may_not_be_read_or_is_too_much_is_unknown(project, tmp_path, monkeypatch):
    (tmp_path / "outside.txt").write_text("")
    made = project({"main.tf": output('[fileset("..", "*"), fileset("d", "**"), fileset("e", "*")]'), "d/a": ""})
    (made.folder / "d/loop").symlink_to(".")
    (made.folder / "e").symlink_to(tmp_path)
    monkeypatch.setattr(limits, "LISTED_ENTRIES", 20)
    assert [found.length for found in in_scenario(made).items] == [None, None, None]
    assert in_scenario(project(output('fileexists("../outside.txt")'))).truth is None
