"""The variables that a workspace's scripts and pipelines may set."""

import os
import re
from pathlib import Path

from tfls.workspace.files import read_text
from tfls.workspace.searches import search

SCRIPTS = (".sh", ".bash", ".ps1", ".py", ".yml", ".yaml", ".env", ".envrc", ".mk", "Makefile", "Jenkinsfile", ".md")
_SETTING = re.compile(r"""(?:TF_VAR_|-var[= ]+['"\\]*)([\w-]+)""")
_COPIES = (".git", ".terraform", ".terragrunt-cache", "node_modules")


@search
def variables_set_in_scripts(*roots: Path) -> list[str]:
    """By `TF_VAR_*` or `-var`. Documents count too, since they tell people what to type."""
    names: set[str] = set()
    for top, folders, files in (step for root in roots for step in os.walk(root)):
        folders[:] = [name for name in folders if name not in _COPIES]
        for text in (read_text(Path(top, name)) for name in files if name.endswith(SCRIPTS)):
            if isinstance(text, str) and ("TF_VAR_" in text or "-var" in text):
                names.update(_SETTING.findall(text))
    return sorted(names)
