"""A check that uses earlier results says what a cold one does."""

import json
import random
import shutil
import subprocess
import sys
import zlib
from pathlib import Path
from typing import NamedTuple

import pytest

from tfls import limits
from tfls.checking.catalog import RULES
from tfls.checking.rule_names import RULE_NAMES
from tfls.cli import workers


class Link(NamedTuple):
    target: str


def manifest(folder):
    return json.dumps({"Modules": [{"Key": "child.far", "Source": "acme/far/aws", "Dir": folder}]})


def lock(version):
    return f'provider "registry.terraform.io/hashicorp/aws" {{\n  version = "{version}"\n}}\n'


ROOT = """
module "child" {
  source = "../child"
  size   = %s
}
locals {
  names = [for name in fileset(path.module, "data/*.yaml") : yamldecode(file("${path.module}/${name}"))["name"]]
  text  = templatefile("${path.module}/a.tftpl", { a = 1 })
  old   = list(1)
}
variable "count_" { type = number }
output "o" { value = [local.names, local.text, local.old, module.child.twice, var.count_] }
"""
CHILD = """
variable "size" { type = %s }
variable "spare" { default = 1 }
module "far" { source = "acme/far/aws" }
resource "aws_vpc" "a" { cidr_blok = "x" }
output "%s" { value = [var.size, module.far.id, file("${path.module}/key.txt")] }
"""
# Each path with all that it may hold. None stands for no file.
STATES = {
    "root/main.tf": [ROOT % 1, ROOT % '"x"', None],
    "root/data/a.yaml": ["name: a", "nome: a", None],
    "root/a.tftpl": ["${a}", "${b}", None, Link("gone"), Link("../child/key.txt")],
    "root/terraform.tfvars": [None, 'count_ = "x"', "count_ = 1"],
    "root/envs/prod.tfvars": [None, 'count_ = "y"'],
    "root/.terraform.lock.hcl": [None, lock("2.0.0")],
    "root/.terraform/modules/modules.json": [None, manifest(".terraform/modules/far")],
    "root/.terraform/modules/far/main.tf": ['output "id" { value = 1 }', 'output "other" { value = 1 }'],
    "root/tests/a.tftest.hcl": [None, 'run "a" {\n  variables {\n    count_ = "z"\n  }\n}\n'],
    "child/main.tf": [CHILD % ("number", "twice"), CHILD % ("string", "once"), None],
    "child/key.txt": [None, "k"],
    "child/more.tf": [None, "locals {", Link("../other/main.tf"), Link("../nowhere.tf")],
    "other/main.tf": ['variable "a" {}', CHILD % ("number", "twice"), 'module "a" { source = "../third" }'],
    "third/README": [None, "x"],
    ".terraform-version": [None, "0.14.0"],
    ".gitignore": [None, "*.txt"],
    "tfls.toml": [None, 'extend = "base.toml"', 'var-files = ["envs/*.tfvars"]', "nonsense ="],
    "base.toml": ['[rules]\nunused-variable = "off"', 'exclude = ["other"]'],
}


def put(path, state):
    path.unlink(missing_ok=True)
    if state is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(state.target) if isinstance(state, Link) else path.write_text(state)
    elif path.parent.name == "third":
        shutil.rmtree(path.parent, ignore_errors=True)


@pytest.fixture
def made(project, monkeypatch, tmp_path):
    made = project({})
    for name, states in STATES.items():
        put(made.folder / name, states[0])
    monkeypatch.setenv("TFLS_CACHE_DIR", str(tmp_path))
    (tmp_path / "results").mkdir()
    return made


@pytest.fixture
def checked(monkeypatch):
    """The names of the modules that were checked anew."""
    names, check = [], workers.check_module

    def noting_check(workspace, folder, *others, **options):
        names.append(folder.name)
        return check(workspace, folder, *others, **options)

    monkeypatch.setattr(workers, "check_module", noting_check)
    return names


def outputs(tfls, made, *flags):
    return [tfls(made, "check", "--hints", *flags, *cold) for cold in ((), ("--no-cache",))]


@pytest.mark.parametrize("name", STATES)
def test_each_change_is_noticed(tfls, made, name):
    for state in (*STATES[name], STATES[name][0]):
        put(made.folder / name, state)
        cached, cold = outputs(tfls, made)
        assert cached == cold


@pytest.mark.parametrize("seed", range(4))
def test_a_cached_run_equals_a_cold_one_after_any_changes(tfls, made, seed):
    choose, reports = random.Random(seed).choice, set()
    for _ in range(25):
        name = choose(list(STATES))
        put(made.folder / name, choose(STATES[name]))
        cached, cold = outputs(tfls, made, *choose([(), (), ("root",), ("--terraform-version", "1.5.7")]))
        assert cached == cold
        reports.add(cold)
    assert len(reports) > 5


def test_only_a_changed_module_and_its_callers_are_checked_again(tfls, made, checked):
    tfls(made, "check")
    tfls(made, "check")
    assert checked == ["child", "other", "root"]
    put(made.folder / "child/main.tf", STATES["child/main.tf"][1])
    tfls(made, "check")
    assert checked[3:] == ["child", "root"]


def test_a_variable_of_the_environment_is_part_of_the_key(tfls, made, monkeypatch):
    before = tfls(made, "check")
    monkeypatch.setenv("TFENV_TERRAFORM_VERSION", "0.14.0")
    assert before != tfls(made, "check") == tfls(made, "check", "--no-cache")


def test_no_cache_keeps_nothing(tfls, made, tmp_path):
    tfls(made, "check", "--no-cache")
    assert list((tmp_path / "results").iterdir()) == []


@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:-9], lambda old: old[:99] + old[99:][::-1]])
def test_a_damaged_entry_is_ignored(tfls, made, tmp_path, checked, damage):
    first = tfls(made, "check")
    for entry in (tmp_path / "results").iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert tfls(made, "check") == first
    assert len(checked) == 6


def test_the_cache_keeps_to_its_limit(tfls, made, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CACHED_BYTES", 20_000)
    for minor in range(6):
        tfls(made, "check", "--terraform-version", f"1.{minor}.0")
    sizes = [entry.stat().st_size for entry in (tmp_path / "results").iterdir()]
    assert 0 < sum(sizes) <= 20_000


def test_a_cache_that_cannot_be_written_does_no_harm(tfls, made, tmp_path):
    (tmp_path / "results").rmdir()
    (tmp_path / "results").touch()
    cached, cold = outputs(tfls, made)
    assert cached == cold


def test_trimming_spares_what_is_not_an_entry(tfls, made, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CACHED_BYTES", 0)
    (tmp_path / "results/notes.txt").write_text("mine")
    tfls(made, "check")
    assert [entry.name for entry in (tmp_path / "results").iterdir()] == ["notes.txt"]


def test_the_cache_is_private_even_if_it_was_not(tfls, made, tmp_path):
    (tmp_path / "results").chmod(0o777)
    tfls(made, "check")
    paths = [tmp_path / "results", *(tmp_path / "results").iterdir()]
    assert [path.stat().st_mode & 0o077 for path in paths] == [0] * 4


def test_a_new_process_loads_no_pickle(made):
    """Neither for results, nor for the tables of the grammar."""
    script = (
        "import sys, pickle; from tfls.cli.main import main; pickle.load = pickle.loads = None;"
        "main(['check']); main(['eval', sys.argv[1]])"
    )
    for expression in ("max(1, 2) + 3", "[for n in [5] : n if !false][0]"):
        run = subprocess.run([sys.executable, "-c", script, expression], cwd=made.folder / "other", capture_output=True)
        assert (run.stdout.split()[-1], b"internal error" in run.stderr) == (b"5", False)


def test_an_entry_cannot_name_what_to_call(tfls, made, tmp_path, checked):
    first, target = tfls(made, "check"), tmp_path / "made-by-the-cache"
    question = json.dumps({"tuple": [{"search": ["mkdir"]}, {"path": [str(target)]}]})
    for entry in (tmp_path / "results").iterdir():
        _, result = json.loads(zlib.decompress(entry.read_bytes()))
        entry.write_bytes(zlib.compress(json.dumps([[[question, ""]], result]).encode()))
    assert (tfls(made, "check"), len(checked), target.exists()) == (first, 6, False)


def test_a_check_that_is_all_cached_loads_no_inference(made):
    script = "import sys; from tfls.cli.main import main; main(['check']); print('tfls.values.model' in sys.modules)"
    runs = [subprocess.run([sys.executable, "-c", script], cwd=made.folder, capture_output=True) for _ in range(2)]
    assert [run.stdout.split()[-1] for run in runs] == [b"True", b"False"]


def test_a_rule_has_the_name_of_its_file():
    assert list(RULES) == list(RULE_NAMES)


def test_a_check_looks_at_the_disk_only_through_files(tfls, made, monkeypatch):
    """What `Files` does not note, the cache cannot ask again."""
    allowed = {"read_saved", "names_in", "searched", "index_callers", "ask_index", "terragrunt_files", "from_file"}
    strays = []

    def watched(function):
        def call(path, *rest, **named):
            frame, callers = sys._getframe(), []
            while frame := frame.f_back:
                callers.append(frame.f_code.co_name)
            is_ours = not isinstance(path, int) and Path(path).is_relative_to(made.folder)
            if is_ours and {"check_module", "coverage_of"} & set(callers) and allowed.isdisjoint(callers):
                strays.append(callers[:5])
            return function(path, *rest, **named)

        return call

    for name in ("stat", "lstat", "scandir", "listdir"):
        monkeypatch.setattr(f"os.{name}", watched(getattr(sys.modules["os"], name)))
    for position in range(3):
        for name, states in STATES.items():
            put(made.folder / name, states[position % len(states)])
        assert tfls(made, "check", "--hints").status
    assert strays == []
