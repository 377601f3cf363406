from collections.abc import Iterator

from tfls.review.issues import Issue
from tfls.review.review import Review
from tfls.review.rule import Rule
from tfls.workspace.checkout import is_dangling
from tfls.workspace.files import Unreadable


def check(review: Review) -> Iterator[Issue]:
    versions = review.module.environment.versions
    notes = [f"read as Terraform {versions.in_use}, chosen by {versions.source}"] if versions.in_use.is_legacy else []
    for remark in review.remarks("malformed"):
        if review.workspace.files.searched(is_dangling, remark.place.path):
            yield Issue(remark.place, "hint", f"`{remark.place.path.name}` links to a file that is not there yet")
        elif isinstance(text := review.workspace.files.read(remark.place.path), Unreadable) and text.is_encrypted:
            yield Issue(remark.place, "hint", remark.message)
        else:
            yield Issue(remark.place, "error", remark.message, notes=notes)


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
