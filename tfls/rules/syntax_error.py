from collections.abc import Iterator

from tfls.review.issues import Issue
from tfls.review.review import Review
from tfls.review.rule import Rule


def check(review: Review) -> Iterator[Issue]:
    versions = review.module.environment.versions
    notes = [f"read as Terraform {versions.in_use}, chosen by {versions.source}"] if versions.in_use.is_legacy else []
    for remark in review.remarks("malformed"):
        yield Issue(remark.place, "error", remark.message, notes=notes)


RULE = Rule(
    name="syntax-error",
    check=check,
    summary="Malformed text that no more specific rule explains, or a file that cannot be read.",
    why="Terraform stops at it. tfls gives up on that one attribute, and goes on typing the rest of the file.",
    before='locals {\n  zones = ["a", "b"\n}\n',
    after='locals {\n  zones = ["a", "b"]\n}\n',
    risk="There is no automatic fix.",
    after_is_by_hand=True,
)
