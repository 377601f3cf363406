"""Holds the code to `docs/architecture.md`."""

import ast
import graphlib

from tests.tools import ROOT

LAYERS = [
    {"cli"}, {"server"}, {"ide"}, {"validating"}, {"changes"}, {"programs"}, {"annotate"}, {"checking"}, {"rules"}, {"fixes"}, {"rule_context"}, {"input_uses"}, {"plan"},
    {"scenarios"}, {"workspace"}, {"inference"}, {"documents"}, {"values"}, {"language", "schemas"}, {"types", "syntax"},
]  # fmt: skip
# Within inference, likewise. What is not listed lies below all of these.
INFERENCE_LAYERS = ["examples", "modules", "expressions", "functions", "operations"]
ONLY_IN = {
    "pygls": "server/requests/",
    "lsprotocol": "server/requests/",
    "hcl2": "syntax/grammar.py",
    "lark": "syntax/grammar.py",
    "subprocess": "programs/",
    **dict.fromkeys(("socket", "http", "requests"), ()),
}


def imports():
    for path in sorted((ROOT / "tfls").rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for alias in node.names:
                    yield path.relative_to(ROOT / "tfls").as_posix(), (prefix + alias.name).split(".")


def test_imports_run_downwards_only():
    depth = {name: number for number, names in enumerate(LAYERS) for name in names}
    crossing = [(file, imported[1]) for file, imported in imports() if imported[0] == "tfls" and imported[1] in depth]
    upwards = [
        (file, layer)
        for file, layer in crossing
        if (own := file.partition("/")[0]) not in (layer, "__main__.py") and depth.get(own, len(LAYERS)) >= depth[layer]
    ]
    assert crossing != []
    assert upwards == []


def test_libraries_stay_where_they_belong():
    assert [
        (file, name) for file, (name, *_) in imports() if name in ONLY_IN and not file.startswith(ONLY_IN[name])
    ] == []


def test_imports_run_downwards_within_inference():
    depth = {name: number for number, name in enumerate(INFERENCE_LAYERS)}
    inner = [
        (file, name[2])
        for file, name in imports()
        if file.startswith("inference/") and name[:2] == ["tfls", "inference"]
    ]
    assert inner != []
    assert [
        (file, name) for file, name in inner if depth.get(name, len(depth)) < depth.get(file.split("/")[1], len(depth))
    ] == []


def test_no_module_imports_itself_through_others():
    """Imports inside functions and under `TYPE_CHECKING` count too."""
    files = {path.relative_to(ROOT / "tfls").as_posix() for path in (ROOT / "tfls").rglob("*.py")}
    graph = {file: set() for file in files}
    for file, (package, *names) in imports():
        if package == "tfls":
            graph[file] |= files & {"/".join(names[:count]) + ".py" for count in range(len(names) + 1)}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(files)
    assert graph["cli/check.py"]


def test_no_rule_imports_another_and_no_editor_feature_imports_a_rule():
    users = {file for file, name in imports() if name[:2] == ["tfls", "rules"] and file.split("/")[1:2] != name[2:3]}
    assert users == {"checking/catalog.py", "checking/rule_names.py"}


def nodes_under(*folders):
    for path in (path for folder in folders for path in sorted((ROOT / "tfls" / folder).rglob("*.py"))):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            yield path.relative_to(ROOT / "tfls").as_posix(), node


def test_rules_ask_their_context_and_leave_severity_to_it():
    attributes = [
        (file, ast.unparse(node)) for file, node in nodes_under("rules", "fixes") if isinstance(node, ast.Attribute)
    ]
    assert "context.graph" in dict(map(reversed, attributes))
    assert [
        found for found in attributes if found[1] in ("context.module", "context.workspace", "issue.severity")
    ] == []


def test_what_rule_context_holds_serves_more_than_one_rule():
    users = {}
    for file, name in imports():
        if name[:2] == ["tfls", "rule_context"] and name[2] != "structure":
            users.setdefault(name[2], set()).add("/".join(file.split("/")[:2]))
    assert users["absences"]
    assert {name for name, files in users.items() if len(files) == 1 and min(files).startswith("rules/")} == set()


def test_only_scenarios_bind_variables_above_inference():
    binding = {file.partition("/")[0] for file, node in nodes_under(".") if getattr(node, "attr", "") == "bind"}
    assert binding == {"inference", "scenarios"}


def test_inference_words_nothing_and_nothing_is_remembered_in_a_global_weak_table():
    assert [file for file, name in imports() if file.startswith("inference/") and name[2:3] == ["wording"]] == []
    assert {file for file, name in imports() if name[-1] == "WeakKeyDictionary"} == {"inference/modules/graph.py"}
