"""The form of an ARN, and whether one may name a resource of some type."""

import functools
import re
from collections.abc import Iterable

from tfls.documents.actions import slip_for
from tfls.documents.catalogue import NAME, TEXT, arn_forms, arn_services
from tfls.documents.flaws import BadArn
from tfls.documents.parts import is_known

_POLICY_VARIABLE = re.compile(r"[$&]\{[^{}]*+\}")
_PARTITION = re.compile(r"aws(?:-[a-z]+)*")
_OPEN = re.compile(f"[*?{TEXT}{NAME}]")
_ANY_TEXT = ("*", TEXT)
_LONGEST = 400
# These services' types of resource are settled, and the catalogue has all but those listed.
_SETTLED = {"iam": ("root", f"u2f/{TEXT}", f"contextProvider/{TEXT}", f"sms-mfa/{TEXT}"), "s3": ()}


@functools.lru_cache(maxsize=4096)
def fault_of_arn(written: str) -> BadArn | None:
    arn = _POLICY_VARIABLE.sub(TEXT, written)
    # API Gateway completes an ARN that starts with its service.
    if not arn or arn.startswith((*_ANY_TEXT, "execute-api:")) or len(arn) > _LONGEST:
        return None
    if arn.startswith(NAME) or not (arn.startswith("arn:") or _overlap(arn, f"arn:{TEXT}")):
        swapped = written.replace("aws:arn:", "arn:aws:", 1).strip()
        return BadArn("start", meant=swapped if swapped.startswith("arn:") and is_known(swapped) else None)
    fields = arn.split(":", 5)
    if fault := _fault_of_fields(fields, written):
        return fault
    if len(fields) < 6:
        return None if TEXT in arn or "*" in fields[-1] else BadArn("fields")
    if fields[2] in _SETTLED and TEXT not in fields[3] and not is_described(arn):
        others = (f"arn:{NAME}:{fields[2]}::{NAME}:{form}" for form in _SETTLED[fields[2]])
        return None if may_be_any(arn, others) else BadArn("resource", fields[2])
    return None


def _fault_of_fields(fields: list[str], written: str) -> BadArn | None:
    _, partition, service, region, account = [*fields, "*", "*", "*", "*"][:5]
    if not _OPEN.search(partition) and not _PARTITION.fullmatch(partition):
        return BadArn("partition", partition)
    # From here on, a gap might hold colons that would move the fields.
    if TEXT in service or (TEXT in partition and service not in arn_services()):
        return None
    if not _OPEN.search(service) and service not in arn_services():
        meant = slip_for(service, sorted(arn_services())) if len(service) > 3 else None
        whole = written.replace(f":{service}:", f":{meant}:", 1) if is_known(written) else None
        return BadArn("service", service, whole) if meant else None
    if "/" in account and (TEXT not in region or service == "iam"):
        return BadArn("fields")
    if region.isdigit() or (region and service == "iam" and not _OPEN.search(region)):
        return BadArn("region", region)
    return BadArn("account", account) if account.isdigit() and len(account) != 12 else None


@functools.lru_cache(maxsize=4096)
def is_described(arn: str) -> bool:
    """Whether the catalogue has its form, so that it can tell which actions do not apply to it."""
    fields = _POLICY_VARIABLE.sub(TEXT, arn).split(":", 5)
    return len(fields) == 6 and may_be_any(arn, arn_forms(fields[2]))


def service_of(arn: str) -> str:
    return [*arn.split(":", 3), "", ""][2]


def is_below_another(arn: str) -> bool:
    """Whether it is an ARN that is not known, with a pattern of paths after it."""
    return arn.startswith(f"{TEXT}/") and arn.endswith("*")


def may_be_any(arn: str, forms: Iterable[str]) -> bool:
    arn = _POLICY_VARIABLE.sub(TEXT, arn) if "{" in arn else arn
    return len(arn) > _LONGEST or any(_may_be(arn, form) for form in forms)


@functools.lru_cache(maxsize=8192)
def _may_be(arn: str, form: str) -> bool:
    given, wanted = arn.split(":", 5), form.split(":", 5)
    if len(wanted) < 6:
        return True
    if is_below_another(arn):
        after_its_name = wanted[5].partition(NAME)[2] if NAME in wanted[5] else TEXT
        return "/" in after_its_name or TEXT in wanted[5]
    if len(given) < 6:
        return True
    if not _overlap(given[2], wanted[2]):
        return False
    # Only by these two does S3 tell a bucket's name from its other types of resource.
    places = zip(given[3:5], wanted[3:5], strict=True) if given[2] == "s3" else ()
    if any(bool(field) != bool(other) and not _OPEN.search(field) for field, other in places):
        return False
    return _overlap(given[5], wanted[5])


def _overlap(first: str, second: str) -> bool:
    """Whether some text fits both patterns."""
    pending, seen = [(0, 0)], {(0, 0)}
    while pending:
        at, other_at = pending.pop()
        one, other = first[at : at + 1], second[other_at : other_at + 1]
        if not one and not other:
            return True
        is_open, is_other_open = one in (*_ANY_TEXT, NAME), other in (*_ANY_TEXT, NAME)
        steps = [(at + 1, other_at)] if is_open or (one and is_other_open and _takes(other, one)) else []
        steps += [(at, other_at + 1)] if is_other_open or (other and is_open and _takes(one, other)) else []
        steps += [(at + 1, other_at + 1)] if one and other and (one == other or one == "?") else []
        pending += [step for step in steps if step not in seen]
        seen.update(steps)
    return False


def _takes(gap: str, character: str) -> bool:
    return gap != NAME or character not in "/:"
