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

Edit = Callable[[str, int], str]
_EDITS = 20


class Editor:
    """Holds one file open. Every edit also adds or removes a last line that both servers flag, so that the answer to
    that very edit can be told from any other."""

    def __init__(self, command: Sequence[str], file: Path, root: Path | None = None) -> None:
        self.text = file.read_text("utf-8").rstrip("\n") + "\n"
        self.uri = file.as_uri()
        self.version = 0
        started = time.perf_counter()
        self.server = subprocess.Popen(
            command, cwd=file.parent, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        start = {"processId": None, "rootUri": (root or file.parent).as_uri(), "capabilities": {}}
        self.abilities = self._request("initialize", start)
        self._send(method="initialized", params={})
        document = {"uri": self.uri, "languageId": "terraform", "version": 0, "text": self.text + self._probe()}
        self._send(method="textDocument/didOpen", params={"textDocument": document})
        self._await_diagnostics()
        self.first_diagnostics_ms = _since(started)

    def edit_ms(self, edit: Edit, count: int = _EDITS) -> float:
        times = []
        for _ in range(count):
            self.version += 1
            change = {"text": edit(self.text, self.version) + self._probe()}
            started = time.perf_counter()
            document = {"uri": self.uri, "version": self.version}
            self._send(method="textDocument/didChange", params={"textDocument": document, "contentChanges": [change]})
            self._await_diagnostics()
            times.append(_since(started))
        return statistics.median(times)

    def hover_ms(self) -> float | None:
        """Each hover follows an edit, so that nothing is left over from the one before."""
        places = [(row, line.index("local.") + 7) for row, line in enumerate(self.text.split("\n")) if "local." in line]
        if not places or not self.abilities["capabilities"].get("hoverProvider"):
            return None
        times = []
        for number in range(_EDITS):
            self.edit_ms(at_the_end, 1)
            row, column = places[number * 7 % len(places)]
            started = time.perf_counter()
            position = {"line": row, "character": column}
            self._request("textDocument/hover", {"textDocument": {"uri": self.uri}, "position": position})
            times.append(_since(started))
        return statistics.median(times)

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

    def _await_diagnostics(self) -> None:
        last_line, is_flagged = self.text.count("\n"), self.version % 2 == 0
        while True:
            message = self._receive()
            if message.get("method") == "textDocument/publishDiagnostics":
                lines = [found["range"]["start"]["line"] for found in message["params"]["diagnostics"] or ()]
                if unquote(message["params"]["uri"]) == unquote(self.uri) and (last_line in lines) == is_flagged:
                    return

    def _request(self, method: str, params: dict[str, Any]) -> Any:
        self._send(id=method, method=method, params=params)
        while (message := self._receive()).get("id") != method:
            pass
        return message.get("result")

    def _send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def _receive(self) -> dict[str, Any]:
        headers = b"".join(iter(lambda: self.server.stdout.readline().strip(), b""))
        if not (length := re.search(rb"(?i)content-length: *(\d+)", headers)):
            raise RuntimeError(f"{self.server.args[0]} closed its output")
        message = json.loads(self.server.stdout.read(int(length[1])))
        if "method" in message and "id" in message:
            self._send(id=message["id"], result=None)
        return message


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


def _since(moment: float) -> float:
    return (time.perf_counter() - moment) * 1000
