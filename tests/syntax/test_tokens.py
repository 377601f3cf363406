import pytest

from tfls.syntax.tokens import tokenize


def spelt(text, **options):
    return " ".join(
        token.text if token.kind in ("name", "symbol") else f"<{token.kind}>" for token in tokenize(text, **options)
    )


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("a-b=1.5e3...# c\r\n", "a-b = <number> ... <comment> <newline>"),
        ('"# $${a} \\" ${{a=1}} b"', "<quote> <text> <sequence> { a = <number> } <end-sequence> <text> <end-quote>"),
        ('"%{~ if a ~}"', "<quote> <sequence> if a <end-sequence> <end-quote>"),
        (
            '<<-X\n"${a /* } */}\n X \nb',
            "<heredoc> <text> <sequence> a <comment> <end-sequence> <text> <end-heredoc> <newline> b",
        ),
        ('"a\r\nb', "<quote> <text> <end-quote> <newline> b"),
        ("<<X\n${f(\nX\nb", "<heredoc> <sequence> f ( <newline> <end-sequence> <end-heredoc> <newline> b"),
        ('f("${a.', "f ( <quote> <sequence> a ."),
        ("a /* b\nc", "a <comment>"),
        ("a <<b '", "a << b '"),
    ],
)
def test_tokens(text, tokens):
    assert spelt(text) == tokens


def test_a_template_starts_as_text_and_has_no_directives_in_0_11():
    assert spelt('"%{a}#', as_template=True) == "<text> <sequence> a <end-sequence> <text>"
    assert spelt('"%{a}#', as_template=True, legacy=True) == "<text>"
