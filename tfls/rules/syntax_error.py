from collections.abc import Iterator
from pathlib import Path

from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.workspace.files import Unreadable


def check(context: RuleContext) -> Iterator[Issue]:
    versions = context.versions
    notes = [f"read as Terraform {versions.in_use}, chosen by {versions.source}"] if versions.in_use.is_legacy else []
    too_new: dict[Path, Issue] = {}
    for remark in context.remarks("malformed"):
        path = remark.place.path
        if isinstance(text := context.read(path), Unreadable) and text.is_missing:
            yield Issue(remark.place, "hint", f"`{path.name}` links to a file that is not there yet")
        elif isinstance(text, Unreadable) and text.is_encrypted:
            yield Issue(remark.place, "hint", remark.message)
        elif path in too_new:
            too_new[path].related.append((remark.place, "this is too new as well"))
        elif versions.in_use.is_legacy and not context.parsed_as(path, "modern").is_damaged:
            help_ = "the file is valid from Terraform 0.12 on, so the version may be out of date"
            too_new[path] = Issue(remark.place, "error", remark.message, notes, help_)
        else:
            yield Issue(remark.place, "error", remark.message, notes, withheld_message=remark.unquoting_message)
    yield from too_new.values()


RULE = Rule(
    name="syntax-error",
    check=check,
    summary="Malformed text that no more specific rule explains, or a file that cannot be read.",
    why="""\
Terraform stops at it. tfls gives up on that one attribute, and goes on typing the rest of the file. A link to a file
that each user makes is only a hint, as is a file that git-crypt, SOPS, transcrypt or Ansible Vault has encrypted.""",
    before='locals {\n  zones = ["a", "b"\n}\n',
    after='locals {\n  zones = ["a", "b"]\n}\n',
    risk="There is no automatic fix.",
    after_is_by_hand=True,
)
