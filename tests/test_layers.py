"""Holds the code to `docs/architecture.md`."""

import ast

from tests.tools import ROOT

LAYERS = [
    {"cli"}, {"server"}, {"ide"}, {"checking"}, {"rules"}, {"fixes"}, {"review"}, {"workspace"}, {"inference"},
    {"values"}, {"language", "schemas"}, {"types", "syntax"},
]  # fmt: skip
ONLY_IN = {
    "pygls": "server/",
    "lsprotocol": "server/",
    "hcl2": "syntax/skeleton.py",
    "lark": "syntax/skeleton.py",
    "subprocess": ("schemas/command.py", "schemas/rebuild.py"),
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
