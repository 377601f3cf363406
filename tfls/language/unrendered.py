"""Terraform text that another program is still to fill in."""

import re

_STATEMENT = r"\{%.{0,300}?%\}|\[%.{0,300}?%\]|\{#.{0,300}?#\}|<%(?!=).{0,300}?%>"
_STATEMENT += r"|\{\{-? *(?:if|else|end|range|with|define|[#/^])[^{}\n]{0,300}\}\}"
_VALUE = r"<%=.{0,300}?%>|\$?\{\{(?![ \t]*[\w-]+[ \t]*=)[^{}\n]{1,300}\}\}|\[\[ [\w.]+(?: \|[^\]\n]{0,300})? \]\]"
_VALUE += r"|@@?[A-Z]\w*@@?|%%\w+%%|\b__[A-Za-z]\w*__\b|#\{[\w.]+\}#?|\$\(\w+\)"
_BARE_VALUE = r"\$\{?[A-Z][A-Z\d_]+\b\}?|<[A-Za-z][\w -]{0,80}>"
_PLACEHOLDER = re.compile(f"({_STATEMENT})|{_VALUE}|{_BARE_VALUE}")
_IN_A_STRING = re.compile(_VALUE)
_BRANCH = re.compile(r"(?m)^[ \t#/]*(?:<%|\{%|\[%|\{\{)[-+]? *(?:else|elsif|elif)\b")
_IN_TFVARS = re.compile(
    r"(?m)^[ \t]*(?:\{[%{]|<%|[\w-]+[ \t]*=[ \t]*(?:\{\{|<[\w%]|#\{|__\w|\$|\"[^\"\n$]*(?:<%=|\$\{[A-Z][A-Z\d_]*\})))"
)
_BLOCK = re.compile(r'\b(variable|module|data|resource) +\\?"([\w-]+)\\?"(?: +\\?"([\w-]+)\\?")? *\{')
_LOCALS = re.compile(r"(?ms)^([ \t]*)locals *\{(.*?)(?:^\1\}|\Z)")
_KEY = re.compile(r"(?m)^([ \t]*)([\w-]+)[ \t]*=")
_ALIAS = re.compile(r'\balias *= *\\?"([\w-]+)')
_PREFIXES = {"variable": ["var"], "module": ["module"], "data": ["data"], "resource": []}


def is_unrendered(tfvars: str) -> bool:
    """Whether a tfvars file has the placeholders of a template or a pipeline where Terraform takes none."""
    return bool(_IN_TFVARS.search(tfvars))


def filled_in(text: str) -> str:
    """With a name for each placeholder that stands for a value, and without the others."""
    return _PLACEHOLDER.sub(lambda found: "" if found[1] else "x", text)


def has_branches(text: str) -> bool:
    """Whether a template, maybe in comments, chooses between lines that cannot all stand."""
    return bool(_BRANCH.search(text))


def is_placeholder(string: str) -> bool:
    """Many a service takes text with `{{…}}` in it, so such marks count only if they are most of the string."""
    return ("<%=" in string and "%>" in string) or 2 * len(_IN_A_STRING.sub("", string)) < len(string)


def declared_in_text(text: str) -> set[str]:
    """The addresses of what look like declarations. A provider's alias is given as `alias.NAME`."""
    blocks = _BLOCK.findall(text)
    found = {".".join([*_PREFIXES[kind], *filter(None, labels)]) for kind, *labels in blocks}
    for _, body in _LOCALS.findall(text) if "locals" in text else ():
        keys = _KEY.findall(body)
        found |= {f"local.{name}" for indentation, name in keys if indentation == keys[0][0]}
    return found | {f"alias.{name}" for name in (_ALIAS.findall(text) if "provider" in text else ())}
