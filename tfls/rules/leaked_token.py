import re
import struct
from collections.abc import Iterator

from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.written import notable
from tfls.syntax import tree
from tfls.values.describing import excerpt

_TOKEN = re.compile(r"[#&$]\{(?:Tf)?Token\[[\w.:-]+\]\}|TfToken\[[\w.:-]+\]|(?P<number>\d\.\d{6,20}[eE]\+?2[89]\d)")
_PRINTED_OBJECT = re.compile(r"\[object Object\]|<[\w.]+ object at 0x[0-9a-f]+>")
# The first two bytes of the doubles that stand for a number, and for a list of numbers.
_NUMBER_MARKERS = (b"\xfb\xff", b"\xfd\xff")


def check(context: RuleContext) -> Iterator[Issue]:
    for literal in notable(context, tree.Literal):
        text = tree.string_of(literal) or literal.digits
        if token := next(filter(_is_token, _TOKEN.finditer(text)), None):
            message = f"`{excerpt(token[0])}` is a CDKTF token that was never resolved to a reference"
            help_ = "in the program, pass the value on whole, or use `Token.asString` or an `Fn` function"
            yield Issue(literal, "warning", message, help=help_)
        elif literal.anchor.file.is_json and (printed := _PRINTED_OBJECT.search(text)):
            message = f"`{excerpt(printed[0])}` is how the generating program prints an object, and not its value"
            yield Issue(literal, "warning", message, help="in the program, use one of the object's attributes")


def _is_token(found: re.Match[str]) -> bool:
    return not found["number"] or struct.pack(">d", -float(found["number"]))[:2] in _NUMBER_MARKERS


RULE = Rule(
    name="leaked-token",
    check=check,
    summary="A placeholder of CDK for Terraform that reached the generated configuration.",
    why="""\
CDKTF stands in for a reference with a marked string or a huge negative number. If the program prints, joins or
computes with one, it is no longer recognised, and Terraform uses the placeholder as the value.""",
    before='output "zones" {\n  value = "#{TfToken[TOKEN.7]}"\n}\n',
    after='output "zones" {\n  value = join(",", ["a", "b"])\n}\n',
    risk="There is no fix: only the program knows what the token stood for.",
    after_is_by_hand=True,
)
