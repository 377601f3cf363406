"""Times a language server from outside, as an editor would see it."""

import json
import re
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import psutil

from tfls.syntax.differences import difference

Edit = Callable[[str, int], str]
_EDITS = 20
_INCREMENTAL = 2
_PAUSE_SECONDS = 0.005
_REST_SECONDS = 1.5
_HOVERED = re.compile(r"\blocal\.")


class Editor:
    """Holds one file open. Every edit also adds or removes a last line that both servers flag, so that the answer to
    that very edit can be told from any other."""

    def __init__(self, command: Sequence[str], file: Path, root: Path | None = None) -> None:
        self.text = file.read_text("utf-8").rstrip("\n") + "\n"
        self._last_line = self.text.count("\n")
        self.uri = file.as_uri()
        self.version = 0
        self._answers: dict[str, Any] = {}
        self._flagged_lines: list[int] | None = None
        self._started = time.perf_counter()
        self.server = subprocess.Popen(
            command, cwd=file.parent, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        start = {"processId": None, "rootUri": (root or file.parent).as_uri(), "capabilities": {}}
        self.abilities = self._request("initialize", start)
        self._send(method="initialized", params={})
        self._open()
        self.first_diagnostics_ms = _since(self._started)

    def edit_ms(self, edit: Edit, count: int = _EDITS) -> float:
        times = []
        for _ in range(count):
            started = self._change(edit)
            self._await_diagnostics()
            times.append(_since(started))
        return statistics.median(times)

    def first_hover_ms(self) -> float | None:
        """From starting the process, for a hover that is sent as soon as the first diagnostics are in."""
        if not self._can_hover():
            return None
        self._hover_ms(0)
        return _since(self._started)

    def hover_ms(self) -> float | None:
        """Each hover follows an edit, so that nothing is left over from the one before."""
        if not self._can_hover():
            return None
        times = []
        for number in range(_EDITS):
            self.edit_ms(at_the_end, 1)
            times.append(self._hover_ms(number))
        return statistics.median(times)

    def hover_during_check_ms(self, edit: Edit) -> float | None:
        """The slowest of the hovers that are each sent once the check of an edit is under way."""
        if not self._can_hover():
            return None
        times = []
        for number in range(_EDITS):
            self._change(edit)
            time.sleep(_PAUSE_SECONDS)
            times.append(self._hover_ms(number))
            self._await_diagnostics()
        return max(times)

    def hover_during_requests_ms(self) -> float | None:
        """The slowest hover while references, a rename, code actions and symbols are sought for a variable."""
        if not self._can_hover() or not (variable := re.search(r'(?m)^variable "|\bvar\.', self.text)):
            return None
        at = _position(self.text, variable.end())
        place = {"textDocument": {"uri": self.uri}, "position": at}
        requests = {
            "textDocument/references": {**place, "context": {"includeDeclaration": True}},
            "textDocument/rename": {**place, "newName": "renamed"},
            "textDocument/codeAction": {**place, "range": {"start": at, "end": at}, "context": {"diagnostics": []}},
            "workspace/symbol": {"query": "name"},
        }
        times: list[float] = []
        for method, params in requests.items():
            self._send(id=method, method=method, params=params)
            while method not in self._answers:
                time.sleep(_PAUSE_SECONDS)
                times.append(self._hover_ms(len(times)))
            del self._answers[method]
        return max(times)

    def megabytes_after_sitting(self, edit: Edit, rounds: int) -> float | None:
        """In each round: edits, hovers, searches, a save, a pause, and the file is closed and opened again."""
        if not self._can_hover():
            return None
        document = {"textDocument": {"uri": self.uri}}
        for _ in range(rounds):
            self.edit_ms(edit)
            self.hover_ms()
            self.hover_during_requests_ms()
            self._send(method="textDocument/didSave", params=document)
            self._rest()
            self._send(method="textDocument/didClose", params=document)
            self._rest()
            self._open()
        self._rest()
        return self.megabytes()

    def megabytes(self) -> float:
        process = psutil.Process(self.server.pid)
        return sum(member.memory_info().rss for member in (process, *process.children(recursive=True))) / 2**20

    def close(self) -> None:
        for child in psutil.Process(self.server.pid).children(recursive=True):
            child.kill()
        self.server.kill()
        self.server.communicate()

    def _probe(self) -> str:
        return "" if self.version % 2 else f'locals {{ probe = tolist(["{self.version}"]) == [] }}\n'

    def _open(self) -> None:
        self.version += 2 - self.version % 2
        self._flagged_lines = None
        self._sent = self.text, self._probe()
        item = {"uri": self.uri, "languageId": "terraform", "version": self.version, "text": "".join(self._sent)}
        self._send(method="textDocument/didOpen", params={"textDocument": item})
        self._await_diagnostics()

    def _change(self, edit: Edit) -> float:
        """Gives the moment at which it was sent."""
        self.version += 1
        self._flagged_lines = None
        document, changes = {"uri": self.uri, "version": self.version}, self._changes(edit(self.text, self.version))
        started = time.perf_counter()
        self._send(method="textDocument/didChange", params={"textDocument": document, "contentChanges": changes})
        return started

    def _changes(self, text: str) -> list[dict[str, Any]]:
        """As editors do, it sends ranges to a server that asks for them, and the whole text to any other."""
        (old, old_probe), probe = self._sent, self._probe()
        self._sent = text, probe
        sync = self.abilities["capabilities"].get("textDocumentSync")
        if (sync.get("change") if isinstance(sync, dict) else sync) != _INCREMENTAL:
            return [{"text": text + probe}]
        last_line, (start, old_end, new_end) = old.count("\n"), difference(old, text)
        ends = ({"line": line, "character": 0} for line in (last_line, last_line + bool(old_probe)))
        changes = [{"range": dict(zip(("start", "end"), ends, strict=True)), "text": probe}]
        if text != old:
            inner = {"start": _position(old, start), "end": _position(old, old_end)}
            changes.append({"range": inner, "text": text[start:new_end]})
        return changes

    def _can_hover(self) -> bool:
        return bool(self.abilities["capabilities"].get("hoverProvider") and _HOVERED.search(self.text))

    def _hover_ms(self, number: int) -> float:
        places = list(_HOVERED.finditer(self.text))
        position = _position(self.text, places[number * 7 % len(places)].end() + 1)
        started = time.perf_counter()
        self._request("textDocument/hover", {"textDocument": {"uri": self.uri}, "position": position})
        return _since(started)

    def _rest(self) -> None:
        """Until the server has nothing left to do. A request now and then keeps its output from filling the pipe."""
        process = psutil.Process(self.server.pid)
        while process.cpu_percent(_REST_SECONDS) > 10:
            self._hover_ms(0)

    def _await_diagnostics(self) -> None:
        is_flagged = self.version % 2 == 0
        while self._flagged_lines is None or (self._last_line in self._flagged_lines) != is_flagged:
            self._receive()

    def _request(self, method: str, params: dict[str, Any]) -> Any:
        self._send(id=method, method=method, params=params)
        while method not in self._answers:
            self._receive()
        return self._answers.pop(method)

    def _send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def _receive(self) -> None:
        headers = b"".join(iter(lambda: self.server.stdout.readline().strip(), b""))
        if not (length := re.search(rb"(?i)content-length: *(\d+)", headers)):
            raise RuntimeError(f"{self.server.args[0]} closed its output")
        message = json.loads(self.server.stdout.read(int(length[1])))
        if "method" in message and "id" in message:
            self._send(id=message["id"], result=None)
        elif "id" in message:
            self._answers[message["id"]] = message.get("result")
        elif message["method"] == "textDocument/publishDiagnostics":
            published = message["params"]
            if unquote(published["uri"]) == unquote(self.uri):
                self._flagged_lines = [found["range"]["start"]["line"] for found in published["diagnostics"] or ()]


def at_the_end(text: str, version: int) -> str:
    return text


def inside_busiest_local(file: Path) -> Edit:
    """Changes the one-line local that the module reads most, so that its value changes every time."""
    module = "".join(path.read_text("utf-8") for path in file.parent.glob("*.tf"))
    reads = Counter(re.findall(r"\blocal\.([\w-]+)", module))
    bodies = re.finditer(r"(?ms)^locals \{$.*?^\}", file.read_text("utf-8"))
    lines = (line for body in bodies for line in _ONE_LINE.finditer(body.string, *body.span()))
    start = max(lines, key=lambda line: reads[line[1]]).start(2)

    def edit(text: str, version: int) -> str:
        return f'{text[:start]}timestamp() == "{version}" ? null : {text[start:]}' if version % 2 else text

    return edit


def inside_busiest_type(folder: Path) -> tuple[Path, Edit]:
    """Changes the type of the variable that the module reads most."""
    texts = {path: path.read_text("utf-8") for path in sorted(folder.glob("*.tf"))}
    reads = Counter(re.findall(r"\bvar\.([\w-]+)", "".join(texts.values())))
    found = [(path, typed) for path, text in texts.items() for typed in _TYPED.finditer(text)]
    path, typed = max(found, key=lambda pair: reads[pair[1][1]])
    start, end = typed.span(2)
    return path, lambda text, version: f"{text[:start]}any{text[end:]}" if version % 2 else text


_ONE_LINE = re.compile(r"(?m)^  ([\w-]+) *= ([^#\n]*[^#\s(\[{])$")
_TYPED = re.compile(r'(?m)^variable "([\w-]+)" \{\n(?:  .*\n)*?  type *= .*?\b(string|number|bool)\b')


def _position(text: str, offset: int) -> dict[str, int]:
    before = text[text.rfind("\n", 0, offset) + 1 : offset]
    return {"line": text.count("\n", 0, offset), "character": len(before.encode("utf-16-le")) // 2}


def _since(moment: float) -> float:
    return (time.perf_counter() - moment) * 1000
