"""Whether a text was written as a regular expression."""

import re

_PATTERN_SYNTAX = re.compile(
    r"""\[\^[^\]]+\]                                      # [^a]
    | \[[^\]\s]*(?:[a-y]-[b-z]|[A-Y]-[B-Z]|[0-8]-[1-9])[^\]]*\]  # [a-z]
    | \[(?:[^\w\[\]"']|_){2,}\] | \[\[:\w+:\]\]           # [-_.] and [[:alpha:]]
    | \[[^\]]+\][+*] | \{\d+,\d*\}
    | \\[dwsDWS](?![A-Za-z]) | \\\.. | .\\\.
    | .\.[*+] | \.[*+]. | \([^()\s]+\|[^()\s]+\) | \(\?[a-zP:]
    | ^\^. | ^[^$]+\$$""",
    re.VERBOSE,
)


def looks_like_a_pattern(text: str) -> bool:
    return len(text) < 300 and bool(_PATTERN_SYNTAX.search(text))
