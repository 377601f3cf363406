import re
from collections.abc import Iterator
from functools import partial

from tfls.fixes import rewriting
from tfls.inference.functions.yaml_values import BOOLS
from tfls.language.name_heuristics import holds_a_word, is_quantity, is_version
from tfls.review.issues import Fix, Issue
from tfls.review.review import Review
from tfls.review.rule import Rule
from tfls.review.yaml_sources import Scalar, decoded_yaml
from tfls.syntax.numbers import format_number, parse_number
from tfls.syntax.tree import Node
from tfls.values.describing import excerpt

_IDENTIFIER = re.compile(r"0[0-9]+|[0-9]{2,}[eE][0-9]{2,}|[0-9]{4,}[eE][0-9]+")
_TRAILING_ZERO = re.compile(r"[0-9]+\.[0-9]*0")
_TENTH_RELEASE = re.compile(r"[1-9][0-9]?\.[1-4]0")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


def check(review: Review) -> Iterator[Issue]:
    for call, sources in decoded_yaml(review).items():
        found = [(source, scalar, new) for source in sources for scalar in source.scalars if (new := _becomes(scalar))]
        if found:
            source, scalar, new = found[0]
            what = f"{'the key ' * scalar.is_key}`{excerpt(scalar.text)}`"
            more = f", and {len(found) - 1} more change too" if len(found) > 1 else ""
            places = [place for source, scalar, _ in found if (place := source.place_of(scalar))]
            yield Issue(
                call.children()[0],
                "warning",
                f"in {source.name}, {what} is read as `{excerpt(new)}`{more}",
                help="put it in quotes",
                related=[(place, "written here") for place in places],
                fixes=partial(_fixes, places),
            )


def _becomes(scalar: Scalar) -> str | None:
    """What Terraform makes of a scalar, where its place shows that text was meant."""
    text, names = scalar.text, scalar.names[-2:]
    if not scalar.is_plain:
        return None
    if text in BOOLS:
        among_words = any(peer not in BOOLS and peer.isalpha() and peer.lower() != "null" for peer in scalar.peers)
        return str(BOOLS[text]).lower() if scalar.is_key or among_words or holds_a_word(names[-1:]) else None
    if _DATE.fullmatch(text):
        return f"{text}T00:00:00Z" if scalar.is_key or is_version(names[-1:]) else None
    is_release = scalar.is_key or is_version(names) or (_TENTH_RELEASE.fullmatch(text) and not is_quantity(names))
    if _IDENTIFIER.fullmatch(text) or (_TRAILING_ZERO.fullmatch(text) and is_release):
        number = parse_number(text)
        return None if number is None else format_number(number)
    return None


def _fixes(places: list[Node]) -> Iterator[Fix]:
    if places:
        yield Fix("Put it in quotes", [rewriting.replace(place, f'"{place.text}"') for place in places])


RULE = Rule(
    name="retyped-yaml",
    check=check,
    summary="Unquoted YAML that `yamldecode` turns into a bool, a number or a time, where text was meant.",
    why="""\
The key `on` becomes `"true"`, the country `NO` becomes `false`, version `3.10` becomes `3.1`, account `0042` becomes
`42`, and version `2012-10-17` gains a time of day. `enabled: yes` and `price: 2.50` are left alone.""",
    before='output "job" {\n  value = yamldecode(<<-EOT\n    python: 3.10\n  EOT\n  )\n}\n',
    after='output "job" {\n  value = yamldecode(<<-EOT\n    python: "3.10"\n  EOT\n  )\n}\n',
    risk="It changes the value, and edits the YAML file, so it needs `--unsafe-fixes`.",
)
