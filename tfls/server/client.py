"""The other end: what it can do, and the messages that the server sends it, as plain JSON."""

import enum
import json
import re
import uuid
from collections.abc import Callable
from typing import Any, BinaryIO

Json = dict[str, Any]

_ESCAPE = re.compile(rb"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))")


class MessageType(enum.IntEnum):
    WARNING = 2
    INFO = 3


class Client:
    """`on_cancel` has what to do when the user stops the work whose progress a token shows."""

    def __init__(self, output: BinaryIO) -> None:
        self.name = ""
        self.capabilities: object = None
        self.on_cancel: dict[str, Callable[[], object]] = {}
        self._output = output

    def supports(self, capability: str) -> Any:
        """What the client says at a path such as `workspace.workspaceEdit.documentChanges`, or None."""
        part = self.capabilities
        for name in capability.split("."):
            part = part.get(name) if isinstance(part, dict) else None
        return part

    def tell(self, message: str, kind: MessageType = MessageType.WARNING) -> None:
        self.notify("window/showMessage", {"type": kind, "message": f"tfls: {message}"})

    def notify(self, method: str, params: Json) -> None:
        self.send(method=method, params=params)

    def ask(self, method: str, params: Json | None = None) -> None:
        """No answer is waited for."""
        self.send(id=str(uuid.uuid4()), method=method, **({"params": params} if params else {}))

    def refuse(self, message: Json, code: int, reason: str) -> None:
        """Only a request can be refused."""
        if isinstance(number := message.get("id"), int | str):
            self.send(id=number, error={"code": code, "message": reason})

    def send(self, **message: object) -> None:
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def write(self, data: bytes) -> None:
        """A byte of a file that is not UTF-8 would go out as half a surrogate pair, which some clients refuse."""
        body = _ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], data) if rb"\ud" in data else data
        self._output.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._output.flush()

    def close(self) -> None:
        self._output.close()
