"""Python's own reader judges which texts are JSON."""

import json
import random
from pathlib import Path

from tfls.documents.flaws import NotJson
from tfls.documents.reading import read_document
from tfls.syntax.document import parse_template
from tfls.syntax.json_values import is_json
from tfls.values import model as values

DOCUMENT = json.dumps([{"a": [1, -2.5e-9, True, None, {}], "é\n": {"b": 'q"\\', "c": []}}, "", 0], indent=1)


def test_a_known_text_has_a_flaw_only_if_it_is_not_json_and_the_flaw_lies_inside_it():
    chance, verdicts = random.Random(0), set()
    for _ in range(2000):
        at = chance.randrange(len(DOCUMENT))
        text = DOCUMENT[:at] + chance.choice(["", *'{}[],:"\\ \n0.e-x']) + DOCUMENT[at + chance.randrange(3) :]
        literal = parse_template(Path("a"), text).whole.value
        part, flaws = read_document(values.string(text, literal), literal)
        places = [flaw.spot.node for flaw in flaws if isinstance(flaw.problem, NotJson)]
        assert (part is not None, not places) == (is_json(text), is_json(text)), text
        assert all(0 <= place.start < place.end <= len(text) for place in places), text
        verdicts.add(not places)
    assert verdicts == {True, False}
