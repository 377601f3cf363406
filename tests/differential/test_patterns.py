"""Generated regular expressions mean to tfls what they mean to Terraform."""

import random

from tests.differential.test_listed import disagreements
from tfls.inference.functions.patterns import matches
from tfls.types.printing import quote

PIECES = r"""
    a b k K é 1 _ - . ^ $ \b \B \A \z \d \D \w \W \s \S \pL \p{Lu} \PL \p{^Greek} \p{Foo} [ab] [^a] [^\W] [\D1] [^\s\d]
    [[:alpha:]] [[:^upper:]x] [[:foo:]] []a] [a-] [\w-k] [b-a] [a&&b] [ ] ( ) (?i) (?s) (?m) (?U) (?-i) (?=a) | * + ? *? +?
    {2} {1,2} {,2} {2,} {0} {1001} { \. \n \x41 \101 \1 \Qa.\E \e \Z \_ (a|ab) (b*) (?i:k) (?P<n>a) (?P<n>b?) (a*)* (|a)+
""".split()  # noqa: SIM905


def test_generated_patterns_agree_with_terraform():
    chance, texts = random.Random(1), []
    for _ in range(200):
        pattern = "".join(chance.choices(PIECES, k=chance.randint(1, 4)))
        subject = quote("".join(chance.choices("aabkKA1_- .\néÉλ", k=chance.randint(0, 8))))
        texts += [f"regexall({quote(pattern)}, {subject})", f'replace({subject}, {quote(f"/{pattern}/")}, "<$1$n$0>")']
    assert disagreements("terraform-1.15.5", texts) == []


def test_classes_are_ascii_and_the_end_is_the_very_end():
    cases = [(r"^\d$", "٣"), (r"^\w$", "é"), (r"\s", "\xa0"), ("a$", "a\n"), ("(?i)^ss$", "ß"), (r"é\b", "é")]
    assert [matches(*case) for case in cases] == [False] * len(cases)


def test_a_pattern_that_backtracks_without_end_or_is_huge_is_unknown():
    assert matches(r"^(a|aa|aaa)*(.*a){20}\d", "a" * 5000) is None
    assert matches("(?:abcdefghij){1000}" * 200, "a") is None
    assert matches("(?:" * 14 + "a" + ")+" * 14, "a") is None
