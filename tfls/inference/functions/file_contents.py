"""Functions on a file's bytes, which are read only where values are shown."""

import base64

from tfls.inference.functions import binary
from tfls.inference.functions.files import bytes_of
from tfls.inference.functions.signatures import Invocation
from tfls.values import model as values
from tfls.values.model import Value


def encoded_file(call: Invocation) -> Value:
    """`filebase64`, and each hash of a file."""
    name, content = call.node.function.removeprefix("file"), bytes_of(call)
    if content is None:
        call.may_fail()
        return values.STRING
    return values.string(base64.b64encode(content).decode() if name == "base64" else binary.digest(name, content))
