"""Each pure function gives, from known arguments, the very value that the real program gives, or fails as it does."""

import itertools

import pytest

from tests.differential.oracle import Program
from tests.inference.strings import module_of
from tfls.inference.failures import Failure, Reach
from tfls.inference.modules.units import expression_unit
from tfls.scenarios.listing import defaults_of
from tfls.scenarios.scenario import evaluation_of
from tfls.syntax.document import parse_expression
from tfls.types.printing import quote


def calls(form, *columns):
    """The form with every choice of one entry from each column."""
    return [form.format(*row) for row in itertools.product(*columns)]


def quoted(text):
    return [quote(word) for word in text.split("¦")]


NUMBERS = [
    *("0", "1", "-7", "3", "0.1", "2.5", "-0.35", "1234567.891", "1e30", "0.00001234", "(1 / 3)"),
    *('length("abc")', 'length("abcdefg")', "pow(1.1, 3)", "pow(2, 70)"),
]
TEXTS = quoted(
    '¦a¦Ab c-d_e.f 1g¦ straße ǆ İ ᾳ ΟΔΟΣ\u00a0x—y\x1c¦e\u0301👨‍👩‍👧🇩🇪x¦a\r\nb\n\tc\n¦<a&b> "q" \\ ~*+/\u2028\x7f\x08'
)
NETWORKS = quoted(
    "10.1.2.3/16¦10.0.0.0/30¦010.001.0.0/024¦255.255.255.0/24¦1.2.3.4/32¦fd00:0:0:1::/64¦2001:DB8::/32¦"
    "¦10.0.0.0¦10.0.0/8¦10.0.0.0/33¦10.0.0.256/8¦ 10.0.0.0/8¦10.0.0.0/255.0.0.0¦fe80::1%a/64¦1::2::3/64¦a"
)
TIMES = quoted(
    "2024-02-29T00:04:05Z¦1999-12-31T23:59:59.75-03:30¦2024-02-29T12:00:00+00:00¦2024-02-29T13:00:00+01:00¦"
    "2023-02-29T00:00:00Z¦2024-01-01¦2024-01-01t00:00:00z¦2024-01-01T00:00:60Z¦2024-01-01T00:00:00¦"
)
ELEMENTS = ["9", "10", "-1", "0.5", "1e12", "null"], quoted('a¦a b¦a"¦a\n¦é¦B¦'), ["true", "false", "null"]
LONG = "word " * 30 + " two  spaces " * 8
LINES = [
    "  a\n",
    "\n",
    "    ${1}\n",
    "  %{ if true ~}\n   b\n  %{~ endif }\n",
    " ${~2~} \n\n",
    "%{ for v in [1, 2] }\t${v}\n%{ endfor ~}\n",
]
YAML = (
    "0x1F¦0X1F¦-0x1F¦0x1_F¦0xFFFFFFFFFFFFFFFF¦0x1FFFFFFFFFFFFFFFF¦0o17¦-0o17¦0o8¦017¦0b101¦1_000¦1_0.5¦1_¦1.e3¦.e3¦.nan¦"
    "2012-10-17¦2012-1-7¦2012-02-30¦0000-02-29¦2012-10-17t1:2:3.5Z¦2012-10-17T01:02:03+02:00¦2012-10-17T01:02:03-00:00¦"
    "2012-10-17T01:02:03¦2012-10-17  01:02:03.25¦2012-10-17 01:02:03Z¦2012-10-17 a¦2012-10-17T24:00:00Z¦2012-10-17: a¦"
    "!!foo a¦! a¦!Join [a]¦!If {a: 1}¦!!seq [a]¦!!map {a: 1}¦!!set {a}¦!!map [a]¦!!seq a¦!!str 3¦<<: [{a: 1}]¦<<: 1¦<<: ~¦"
    "{a: 1, <<: {a: 2}}¦{<<: {a: 1}, <<: {b: 2}}¦%YAML 1.2\n---\na¦%YAML 1.1\n---\na¦"
    'é: "\\/"¦\ufeffé: "\\/"¦- "\\\\/"¦["/", \\/]'
)
JSON = (
    '{"a":1}}¦ [1] ]x¦1}¦{"a":1},¦1 2¦\ufeff{}¦{"a":1,"a":"x"}¦{"a":1,"a":2.5}¦{"a":null,"a":2}¦{"a":[1],"a":{}}¦'
    '{"a":{"b":1},"a":{"b":2}}¦{"a":{"b":1},"a":{"c":2}}¦{"a":true,"a":"x"}'
)
CSV = 'a,b\nx,3" y¦a\n"x"y¦a\n"x¦a\n "x"¦a\rb\n1¦a,b\n1,2\r¦a\n"x\r\ny"\r\n¦a\n \n¦a\n2\r\r\n¦a,\n1,¦\ufeff"a"\n1¦\n\na\n\n1'

FAMILIES = {
    "arithmetic": calls("{} {} {}", NUMBERS, "+-*/%", NUMBERS[1:]),
    "numbers": [
        *calls("{}({})", ["abs", "ceil", "floor", "signum", "tostring"], NUMBERS),
        *calls("pow({}, {})", ["2", "10", "1.1", "-0.3", "7"], ["0", "1", "7", "23", "-2", "-13"]),
        *calls("log({}, {})", [*map(str, range(2, 40)), "1000", "0.1", "536870912"], ["2", "10", "3"]),
        *calls("parseint({}, {})", quoted("ff¦-Zz¦+10¦1_0¦0x1¦"), ["2", "16", "36", "62"]),
        *("pow(2, 0.5)", "range(0, 1, 0.1)", "range(2, -1, -0.7)", "sum([0.1, 0.2, 0.7])", "range(1025)"),
        *("0.1 + 0.2 == 0.3", "[for i, v in [1, 2, 3] : i / length([1, 2, 3])]", "range(3)[1] / range(4)[3]"),
    ],
    "format": [
        *calls('format("%{}{}", {})', ["", "8.2", "-+9", "010", " .0", "#.3", "-06"], "vdxXobeEfgG", NUMBERS[:11]),
        *calls('format("%{}{}|", {})', ["", "6", "-06", ".2", "#", ".0"], "svq", TEXTS),
        *calls('format("%{}", {})', ["v", "#v", "7v", "7t", "s"], ["null", "true", "[1.5, null]", '{ b = "<", a = {} }']),
        *calls("format({}, 1, 2)", quoted("%[2]d%[1]d¦%[2]d%d¦%[0]d¦%d%5%%d¦%d%%%d¦%[01]d%d¦%d%[2]5d¦%d%3[2]d")),
        'formatlist("%02d-%s", [1, 2], "a")',
    ],
    "texts": [
        *calls("{}({})", ["upper", "lower", "title", "strrev", "length", "trimspace", "chomp", "urlencode"], TEXTS),
        *calls("substr({}, {}, {})", TEXTS, ["0", "1", "-2", "-99", "99"], ["0", "2", "-1"]),
        *calls("indent({}, {})", ["0", "2", "-1", "0.5"], TEXTS),
        *calls("{}({})", ["basename", "dirname"], quoted("¦/¦a¦a/¦/a¦a/b/../c.d¦//a//b//¦../a¦./a")),
    ],
    "patterns": [
        *calls("regexall({}, {})", quoted(r"¦a*¦\b¦(?m)^¦.¦(a)|(b)¦\s*$"), TEXTS),
        *calls("replace({}, {}, {})", TEXTS[:5], quoted(r"//¦/a*/¦/(?P<x>\w)(b)?/¦"), quoted("-¦$1x${1}x$2$$$¦$x.${x$0$01$9")),
    ],
    "bytes": [
        *calls("{}({})", ["md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512", "base64encode"], TEXTS[:4]),
        *calls("base64decode({})", quoted("¦YQ==¦YQ¦YR==¦Y\nQ==\n¦YQ==YQ==¦/w==¦a b¦_w==")),
        *calls('textencodebase64("é€", {})', quoted("UTF-8¦utf-16le¦UTF-16BE¦UTF-16¦windows-1252¦ISO-8859-15")),
        *calls("textdecodebase64({}, {})", quoted("6QA=¦//5hAA==¦!"), quoted("UTF-16LE¦UTF-16¦latin1¦ISO-8859-1")),
        *calls('uuidv5({}, "é")', quoted("dns¦url¦oid¦x500¦DNS¦743ac3c0-3bf7-4a5b-9e6c-59360447c757")),
    ],
    "encodings": [
        *calls("{}({})", ["jsonencode", "yamlencode"], [*TEXTS[:4], *TEXTS[5:], *NUMBERS, "null", "true", "[]", "{}"]),
        *calls(
            "yamlencode({{ a = [{0}, {{ b = {0}, c = [[], {{}}, [1]] }}], ({0}) = {0} }})",
            quoted(f"a¦¦a\nb¦a\n¦a\n\n¦ a\nb¦a \nb¦\n¦a\n...\n¦{LONG}¦{LONG}x\ny¦a\tb\nc¦{'k' * 127}¦{'k' * 129}"),
        ),
        *calls("yamlencode({})", quoted("a\n\n¦a\n...\n¦...")),
    ],
    "networks": [
        *calls("cidrhost({}, {})", NETWORKS, ["0", "3", "4", "-1", "-4", "-5", "70000", "0.5"]),
        *calls("cidrnetmask({})", [*NETWORKS, '"0.0.0.0/0"']),
        *calls("cidrsubnet({}, {}, {})", [*NETWORKS, '"0.0.0.0/0"'], ["0", "2", "8", "40"], ["0", "3", "4"]),
        *calls("cidrsubnets({}{})", NETWORKS, ["", ", 1, 1", ", 1, 1, 1", ", 4, 2, 8, 4", ", 0", ", 2, 1, 2"]),
    ],
    "times": [
        *calls("formatdate({}, {})", quoted("YYYY YY MMMM MMM MM M DD D EEEE EEE¦hh h HH H AA aa mm m ss s¦ZZZZZ ZZZZ ZZZ Z¦'at''' é''h¦YYY¦T¦'a¦"), TIMES),
        *calls("timeadd({}, {})", TIMES, quoted("1h30m¦-1.5h¦250ms¦-1ns¦0¦+.5s1.m¦8760h¦1d¦1¦¦3000000h¦1h-1m")),
        *calls("timecmp({}, {})", TIMES[:5], TIMES[:5]),
    ],
    "sets": [
        *(f"toset([{', '.join(form.format(one) for one in elements * 2)}])" for elements in ELEMENTS for form in (
            "{}", "tolist([{}])", "{{ b = 1, a = {} }}", "tomap({{ a = {} }})", "toset([{}])",
        )),
        *('setproduct(toset(["b", "a"]), [10, 9])', "setunion([[2]], [[10], [2]])", "toset([[], [1], [1, 2]])"),
        *('matchkeys(["a", "b", "c"], [1, 2, 1], ["1"])', 'matchkeys(["a"], ["x"], ["y"])'),
    ],
    "branches": calls("true ? {} : {}", ["{}", "{ a = 1 }", "[1]"], ['{ for v in {}.a : v => "" }', '[for v in [][0] : ""]']),
    "caught": calls('try({}, "failed")', calls("csvdecode({})", quoted('¦\n¦a¦a,b\r\n"x,y",\n\n3,4¦a\n"x""y\nz"¦a\n""'))),
    "decoders": [
        *calls("yamldecode({})", quoted(YAML)),
        *calls("jsondecode({})", quoted(JSON)),
        *calls("csvdecode({})", quoted(CSV)),
        'element(["a", "b"], -1)',
    ],
    "templates": [
        *calls("{}EOT\n{}{}{}EOT\n", ["<<", "<<-"], LINES, LINES, LINES),
        *calls('"a \\n ${{{}1{}}} \\n\\t%{{{} if true }} b %{{ endif }}"', *[["", "~"]] * 3),
    ],
}  # fmt: skip


@pytest.mark.parametrize(("family", "version"), [*((family, "1.15.5") for family in FAMILIES), ("decoders", "1.5.7")])
def test_whole_values_are_equal(family, version):
    """Compared as JSON text, so that every digit counts."""
    texts = [f"jsonencode({text})" for text in FAMILIES[family]]
    module = module_of("", version)
    scenario, differences = evaluation_of(module, defaults_of(module)), []
    for text, (answer, *_) in zip(texts, Program(f"terraform-{version}").evaluate(texts), strict=True):
        memo = scenario.evaluate(expression_unit(parse_expression(text).whole))
        failures = [fact for fact in memo.facts if isinstance(fact, Failure)]
        ours = "fails" if any(failure.reach is Reach.ALWAYS for failure in failures) else memo.result.value.string
        real = answer.value if answer else "fails"
        # tfls has no negative zero, and leaves it unknown.
        if ours != real and (ours, real) != (None, "-0"):
            differences.append(f"{text}: {ours} for {real}")
    assert not differences, "\n".join(differences)
