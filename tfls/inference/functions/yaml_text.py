"""The text that `yamlencode` gives. Terraform's writer is a port of libyaml, so that is handed the same events."""

from collections.abc import Iterator
from typing import Any

from tfls.values.constants import to_json


def write_yaml(data: Any) -> str | None:
    import yaml

    events = [yaml.StreamStartEvent(), yaml.DocumentStartEvent(), *_events(data)]
    # The two differ on whether these need an escape.
    if any(max(event.value, default="") > "\uffff" for event in events if isinstance(event, yaml.ScalarEvent)):
        return None
    try:
        text = yaml.emit(
            [*events, yaml.DocumentEndEvent(), yaml.StreamEndEvent()], None, yaml.CSafeDumper, allow_unicode=True
        )
    except UnicodeError:
        return None
    # Terraform marks the end of the document after a bare scalar, and only there.
    text = str(text).removesuffix("...\n") if str(text).endswith("\n...\n") else str(text)
    return text if isinstance(data, str | list | dict) else f"{text}...\n"


def _events(data: Any) -> Iterator[Any]:
    import yaml

    if isinstance(data, dict):
        yield yaml.MappingStartEvent(None, None, True, flow_style=False)
        yield from (event for entry in data.items() for part in entry for event in _events(part))
        yield yaml.MappingEndEvent()
    elif isinstance(data, list):
        yield yaml.SequenceStartEvent(None, None, True, flow_style=False)
        yield from (event for item in data for event in _events(item))
        yield yaml.SequenceEndEvent()
    elif isinstance(data, str):
        yield yaml.ScalarEvent(None, None, (True, True), data, style="|" if "\n" in data else '"')
    else:
        yield yaml.ScalarEvent(None, None, (True, True), to_json(data))
