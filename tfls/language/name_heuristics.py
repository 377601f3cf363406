"""Every guess that tfls makes from a name. Each goes by whole words, so `border` is no `order`."""

import itertools
import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Literal

# The attribute in which data sources give a JSON document.
JSON_ATTRIBUTE = "json"
# The attributes by which to key objects, best first.
IDENTIFYING_ATTRIBUTES = ("name", "id", "key")
# Providers call these computed, and yet fill them in when they plan.
PLANNED_ATTRIBUTES = frozenset(
    {"tags_all", "effective_labels", "effective_annotations", "terraform_labels", "project", "region", "zone"}
    # Its elements' domain names are, and certificates are validated with a record for each.
    | {"domain_validation_options"}
)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_COMMANDS = {"command", "commands", "args", "arguments"}
_SEQUENCES = {"entrypoint", "steps", "nameservers", "dnsservers", "fallback", "fallbacks", "priority", "priorities"}
_SEQUENCES |= {"order", "ordered", "ordering", "prefer", "preferred", "preference", "preferences", *_COMMANDS}
_QUANTITIES = {"price", "cost", "rate", "ratio", "weight", "amount", "threshold", "factor", "cpu", "memory", "budget"}
_QUANTITIES |= {"limit", "size", "percent", "timeout", "multiplier", "scale", "min", "max", "value"}
_WORDS = {"country", "countries", "code", "codes", "language", "languages", "locale", "region", "name", "mode"}
_SAMPLES = {"example", "sample", "template", "tmpl", "tpl", "dist", "skel", "skeleton", "jinja"}
_COUNTS = {"count", "index", "limit", "total", "suffix", "offset"}
_SUFFIXES = {"suffix", "domain", "extension", "zone"}
_SECRETS = {"password", "passphrase", "secret", "token", "pat", "credentials", "license", "licence"}
_SECRETS |= {"apikey", "accesskey", "secretkey", "privatekey", "licensekey"}
_STAND_INS = {"fill", "fillme", "change", "changeme", "replace", "replaceme", "override", "overridden", "todo", "tbd"}
_STAND_INS |= {"fixme", "dummy", "placeholder", "xxx", "unset", "undefined", "your"}
_ADDRESSES = {"terraform", "tf", "managed", "source", "message", "error", "comment"}


def holds_only_strings(name: str) -> bool:
    return _words([name]) in (["env"], ["environment"]) or is_for_tagging(name)


def is_for_tagging(name: str) -> bool:
    return _words([name])[-1:] in (["tags"], ["labels"], ["annotations"])


def is_name_value_pair(attribute: object) -> bool:
    """Whether this is the attribute that holds the value of a `{ name, value }` pair."""
    return attribute == "value"


def order_matters(names: Iterable[object]) -> bool:
    words = _words(names)
    return not _SEQUENCES.isdisjoint([*words, *map(str.__add__, words, words[1:])])


def is_command_line(names: Iterable[object]) -> bool:
    return not {*_COMMANDS, "flags"}.isdisjoint(_words(names))


def is_version(names: Iterable[object]) -> bool:
    return not {"version", "versions"}.isdisjoint(_words(names))


def is_permission(name: str) -> bool:
    return _words([name])[-1:] in (["permission"], ["permissions"])


def is_identifier(name: str) -> bool:
    return not {"id", "arn", "name", "key", "email", "link", "url"}.isdisjoint(_words([name])[-1:])


def is_secret(name: str) -> bool:
    words = _words([name])
    return not _SECRETS.isdisjoint([*words[-1:], "".join(words[-2:])])


def names_the_same(first: str, second: str) -> bool:
    """As `fixed-response` and `fixed_response_config` do."""
    words = _words([first])
    return bool(words) and _words([second])[: len(words)] == words


def is_account(name: str) -> bool:
    """Whether it may be the ID of an AWS account, which has twelve digits."""
    words = _words([name])
    return not {"account", "accounts", "acct", "accountid"}.isdisjoint(words) and words[-1] not in _COUNTS


def affix_named(name: str) -> Literal["prefix", "suffix"] | None:
    """Which end of a text this is a part of."""
    last = _words([name])[-1:]
    return "prefix" if last == ["prefix"] else "suffix" if not _SUFFIXES.isdisjoint(last) else None


def is_quantity(names: Iterable[object]) -> bool:
    return not _QUANTITIES.isdisjoint(word.removesuffix("s") for word in _words(names))


def holds_a_word(names: Iterable[object]) -> bool:
    """Whether `no` or `off` under this name is a word, and no bool."""
    return not _WORDS.isdisjoint(_words(names)[-1:])


def holds_several_lines(name: str) -> bool:
    return "pem" in name and _words([name])[-1:] == ["pem"]


def is_file_extension(name: str) -> bool:
    return name in ("tf", "tfvars", "tfstate", "yaml", "yml", "sh", "conf", "env", "zip", "txt", "tpl", "log", "py")


def names_an_address(name: str) -> bool:
    """Whether a quoted reference under this name is meant as the address, and not as its value."""
    return name in ("depends_on", "provider", "providers", "to", "from") or not _ADDRESSES.isdisjoint(_words([name]))


def is_shell_script(names: Iterable[object]) -> bool:
    words = _words(names)
    return not {"sh", "bash", "command", "inline", "script", "userdata"}.isdisjoint(
        [*words, *map(str.__add__, words, words[1:])]
    )


def is_template(names: Iterable[object]) -> bool:
    return not {"template", "templates"}.isdisjoint(_words(names))


def is_sample_file(name: str) -> bool:
    """Whether it is there to be copied and filled in, or rendered."""
    return not _SAMPLES.isdisjoint(_words([name]))


def is_made_to_be_copied(folder_name: str) -> bool:
    """An example is not: it is run where it lies."""
    words = (word.removesuffix("s") for word in _words([folder_name]))
    is_a_blank = bool(re.fullmatch(r"__\w+__", folder_name))
    return is_a_blank or not {"template", "skel", "skeleton", "boilerplate", "scaffold"}.isdisjoint(words)


def holds_only_settings(file_name: str) -> bool:
    """Whether a file is named for a backend, for providers or for versions."""
    return not {"backend", "provider", "providers", "version", "versions"}.isdisjoint(_words([file_name]))


def is_shared_layer(file_name: str) -> bool:
    """Whether a tfvars file is named as one that goes with every environment's own."""
    return not {"common", "shared", "global", "base", "default", "defaults", "secret", "secrets"}.isdisjoint(
        _words([file_name])
    )


def says_deprecated(text: str) -> bool:
    """For a description or a comment."""
    words = _words([text])
    pairs = map(" ".join, itertools.pairwise(words))
    return not {"deprecated", "obsolete", "unused", "not used", "longer used", "no effect"}.isdisjoint([*words, *pairs])


def is_a_stand_in(text: str) -> bool:
    """Such as "CHANGE_ME" or "<size>". An empty text, like "none", is how a setting is turned off."""
    return text[:1] + text[-1:] == "<>" or not _STAND_INS.isdisjoint(_words([text]))


def says_required(description: str) -> bool:
    words = _words([description])
    return any(word == "required" and before != "not" for before, word in itertools.pairwise(["", *words]))


def adds_a_word(longer: str, name: str) -> bool:
    """As `names` does not, and `name_prefix` does, to `name`."""
    return set(_words([name])) < set(_words([longer]))


def differ_by_a_word(first: str, second: str) -> bool:
    """As `account_keys` and `account` do, which may well be two things and not one with a slip in it."""
    words = [list(_words([name])) for name in (first, second)]
    return len(words[0]) != len(words[1]) and abs(len("".join(words[0])) - len("".join(words[1]))) > 1


ENVIRONMENT_VARIABLES = (
    "HOME", "PATH", "PWD", "OLDPWD", "SHELL", "USER", "HOSTNAME", "TMPDIR", "RANDOM", "UID", "EUID", "IFS", "LINENO",
    "BASH_SOURCE", "BASH_REMATCH", "PIPESTATUS", "FUNCNAME",
)  # fmt: skip


def is_for_another_program(name: str) -> bool:
    """Shells spell their variables in capitals, and Terraform's authors hardly ever do."""
    return not name.islower()


def looks_like_resource_type(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z0-9]+_[a-z0-9_]+", name))


def is_library_folder(folder: PurePath) -> bool:
    """By convention, what lies in `modules/` or is named `terraform-PROVIDER-NAME` is there to be called."""
    return "modules" in folder.parts[-3:-1] or bool(re.search(r"\bterraform-\w+-\w", folder.name))


def _words(names: Iterable[object]) -> list[str]:
    return [word.lower() for name in names if isinstance(name, str) for word in _WORD.findall(name)]
