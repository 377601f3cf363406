"""What a workspace's scripts, pipelines and templates say about its modules. It is read as text, and never run."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from tfls.language import file_kinds
from tfls.language.name_heuristics import is_sample_file, is_shared_layer
from tfls.language.unrendered import declared_in_text, is_unrendered
from tfls.workspace.files import read_text
from tfls.workspace.searches import search

SCRIPTS = (".sh", ".bash", ".ps1", ".py", ".yml", ".yaml", ".env", ".envrc", ".mk", "Makefile", "Jenkinsfile", ".md")
_SETTING = re.compile(r"""(?:TF_VAR_|-var[= ]+['"\\]*)([\w-]+)""")
_HEREDOC = re.compile(r"""(?ms)<<-? ?['"]?(\w++)(.*?)^[ \t]*\1\r?$""")
_WRITTEN = re.compile(r"(?m)^[ \t]*([\w-]+)[ \t]+=[ \t]")
_ASSIGNMENT = re.compile(r'(?m)^(?:([\w-]+)[ \t]*=|[ \t]{0,4}"([\w-]+)":)')
_HANDLING = re.compile(r"(?i)\b(?:cp|ln|rsync|copy\w*|symlink)\b|\.tf\b")
_COPYING = re.compile(r"""(?:\b(?:cp|ln|rsync|cat|sed)\b.*?|<)([\w.-]+/(?:[\w.*-]+\.tf|\*))["']? +[^\s|;&]""")
_REMOVING = re.compile(r"\b(?:rm|unlink|Remove-Item) .*")
_STEP = re.compile(r"[\w.*-]+")
_COPIES = (".git", ".terraform", ".terragrunt-cache", "node_modules")


@search
def variables_set_in_scripts(*roots: Path) -> list[str]:
    """By `TF_VAR_*`, `-var` or a tfvars file that they write. Documents count too: they tell people what to type."""
    return sorted({name for _, text in _texts(roots, lambda name: name.endswith(SCRIPTS)) for name in _set_in(text)})


def _set_in(script: str) -> Iterator[str]:
    if "TF_VAR_" in script or "-var" in script:
        yield from _SETTING.findall(script)
    if "<<" in script and "tfvars" in script.lower():
        yield from (name for _, heredoc in _HEREDOC.findall(script) for name in _WRITTEN.findall(heredoc))


@search
def variables_set_in_tfvars(*roots: Path) -> list[str]:
    """For whichever module."""
    found = (names for _, text in _texts(roots, file_kinds.is_tfvars) for names in _ASSIGNMENT.findall(text))
    return sorted({"".join(names) for names in found})


@search
def variables_set_in_unrendered_layers(*roots: Path) -> list[str]:
    """In the tfvars files that go with every environment, once some tool has filled them in."""
    texts = _texts(
        roots, lambda name: file_kinds.is_tfvars(name) and is_shared_layer(name) and not is_sample_file(name)
    )
    return sorted({"".join(names) for _, text in texts if is_unrendered(text) for names in _ASSIGNMENT.findall(text)})


@search
def handled_by_scripts(*roots: Path) -> list[str]:
    """The names of files and folders on the lines that copy something, or that name a `.tf` file."""
    texts = (text for _, text in _texts(roots, is_script) if ".tf" in text or "terraform" in text or "tofu" in text)
    lines = (line for text in texts for line in text.splitlines() if _HANDLING.search(line))
    return sorted({step for line in lines for step in _STEP.findall(line)})


@search
def copied_by_scripts(*roots: Path) -> list[str]:
    """The Terraform files that are sent somewhere else, each as its folder's name and its own, or a pattern."""
    return sorted({name for _, text in _texts(roots, is_script) for name in _COPYING.findall(text)})


@search
def removed_by_scripts(*roots: Path) -> list[str]:
    """The names of the Terraform files on the lines that delete something."""
    lines = (line for _, text in _texts(roots, is_script) for line in _REMOVING.findall(text))
    return sorted({step for line in lines for step in _STEP.findall(line) if step.endswith(".tf")})


@search
def declared_in_templates(*roots: Path) -> list[tuple[Path, list[str]]]:
    """The templates and scripts that hold Terraform's blocks, with the addresses of those."""
    texts = _texts(roots, lambda name: is_script(name) or file_kinds.may_be_a_template(name))
    return [(path, sorted(found)) for path, text in texts if (found := declared_in_text(text))]


def is_script(name: str) -> bool:
    return name.endswith(SCRIPTS) and not name.endswith(".md")


def _texts(roots: tuple[Path, ...], is_wanted: Callable[[str], bool]) -> Iterator[tuple[Path, str]]:
    for top, folders, files in (step for root in roots for step in os.walk(root)):
        folders[:] = sorted(name for name in folders if name not in _COPIES)
        for path in (Path(top, name) for name in sorted(files) if is_wanted(name)):
            if isinstance(text := read_text(path), str):
                yield path, text
