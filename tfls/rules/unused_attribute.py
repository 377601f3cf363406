from collections.abc import Iterator
from functools import partial

from tfls.fixes import bodies
from tfls.language.name_heuristics import says_deprecated
from tfls.review.attribute_reads import unread_attributes
from tfls.review.issues import Issue
from tfls.review.reads import is_deprecated, is_excused
from tfls.review.review import Review
from tfls.review.rule import Rule
from tfls.syntax import tree


def check(review: Review) -> Iterator[Issue]:
    module = review.module
    if module.is_damaged() or review.versions.in_use.is_legacy:
        return
    for block, path, entry in unread_attributes(module):
        lines = entry.anchor.file.lines
        line = lines.position(entry.start)[0]
        comments = (lines.line(line).partition("#")[2], lines.line(max(line - 1, 0)).strip().partition("#")[2])
        if not (is_deprecated(block) or is_excused(review, block) or any(map(says_deprecated, comments))):
            fixes = partial(bodies.removing, f"Remove `{tree.string_of(entry.key)}` from the type", entry)
            yield Issue(entry.key, "warning", f"`{path}` is never read, so setting it does nothing", fixes=fixes)


RULE = Rule(
    name="unused-attribute",
    check=check,
    summary="An attribute in a variable's type that the module never reads.",
    why="""\
Whoever sets it is ignored. It is followed through locals, loops, `for_each` and `dynamic` blocks. This is quiet where
the value is handed on whole, as to an output, a child module or `jsonencode`; where it is marked as deprecated; and in
a file that several modules share.""",
    before="""\
variable "disk" {
  type = object({ size = number, zone = string })
}

resource "terraform_data" "disk" {
  input = { size = var.disk.size }
}
""",
    after="""\
variable "disk" {
  type = object({ size = number, zone = string })
}

resource "terraform_data" "disk" {
  input = { size = var.disk.size, zone = var.disk.zone }
}
""",
    risk="Reading it is more often right than removing it, so only an editor offers that.",
    after_is_by_hand=True,
)
