"""Messages that a well-behaved client library would not send, or whose order matters, written to the pipe at once."""

import json
import re
import subprocess
import sys

from tests.server.editor import COMMAND
from tests.tools import ROOT

INITIALIZE = {"id": 0, "method": "initialize", "params": {"processId": None, "capabilities": {}}}
GOODBYE = [{"id": "last", "method": "shutdown"}, {"method": "exit"}]


def framed(messages):
    bodies = [text if isinstance(text, bytes) else json.dumps({"jsonrpc": "2.0", **text}).encode() for text in messages]
    return b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)


def exchange(*messages, command=COMMAND):
    run = subprocess.run(command, input=framed(messages), capture_output=True, cwd=ROOT, timeout=120)
    answers = [json.loads(body) for body in re.split(rb"Content-Length:.*?\r\n\r\n", run.stdout, flags=re.DOTALL)[1:]]
    return run, answers


def converse(*messages):
    run, answers = exchange(*messages)
    return run.returncode, {answer["id"]: answer.get("error", {}).get("code") for answer in answers if "id" in answer}


def hover(number, **parameters):
    place = {"textDocument": {"uri": (ROOT / "tests/absent/main.tf").as_uri()}, "position": {"line": 9, "character": 9}}
    return {"id": number, "method": "textDocument/hover", "params": place | parameters}


def test_every_request_gets_an_answer():
    status, errors = converse(
        hover("early"),
        INITIALIZE,
        b"{ not json",
        hover("malformed", position="here"),
        {"id": "unknown", "method": "tfls/nothing", "params": {}},
        {"id": "no method"},
        {"id": "notification", "method": "initialized", "params": {}},
        {"id": "cancel", "method": "$/cancelRequest", "params": {"id": "fine"}},
        {"id": "exit", "method": "exit"},
        INITIALIZE | {"id": "again"},
        hover("fine"),
        GOODBYE[0],
        hover("late"),
        GOODBYE[1],
    )
    expected = {"early": -32002, "malformed": -32602, "unknown": -32601, "fine": None, "late": -32600}
    expected |= {None: -32700, "no method": -32600, "again": -32600}
    expected |= dict.fromkeys(["notification", "cancel", "exit"], -32601)
    assert (status, errors) == (0, {0: None, "last": None, **expected})


def test_a_request_that_is_cancelled_while_it_waits_is_not_worked_on():
    waiting = [hover(number) for number in range(1, 300)]
    _, errors = converse(INITIALIZE, *waiting, {"method": "$/cancelRequest", "params": {"id": 299}}, *GOODBYE)
    assert (errors[298], errors[299]) == (None, -32800)


def test_values_of_a_newer_protocol_fail_no_request():
    kinds = {"valueSet": [1, 99]}
    text_document = {
        "hover": {"contentFormat": ["asciidoc", "markdown"]},
        "completion": {"completionItemKind": kinds, "completionItem": {"tagSupport": kinds}, "insertTextMode": 9},
        "documentSymbol": {"symbolKind": kinds},
        "publishDiagnostics": {"tagSupport": kinds},
        "semanticTokens": {"requests": {}, "tokenTypes": [], "tokenModifiers": [], "formats": ["absolute"]},
    }
    workspace = {"workspaceEdit": {"resourceOperations": ["create", "copy"], "failureHandling": "retry"}}
    capabilities = {"textDocument": text_document, "workspace": workspace, "general": {"positionEncodings": ["utf-7"]}}
    place = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}
    diagnostic = {"range": place, "message": "m", "severity": 9, "tags": [9]}
    requests = {
        "textDocument/completion": {"context": {"triggerKind": 9}},
        "textDocument/signatureHelp": {"context": {"triggerKind": 9, "isRetrigger": False}},
        "textDocument/codeAction": {"range": place, "context": {"diagnostics": [diagnostic], "triggerKind": 9}},
        "codeAction/resolve": {"title": "t", "diagnostics": [diagnostic], "tags": [9]},
    }
    status, errors = converse(
        INITIALIZE | {"params": {"processId": None, "capabilities": capabilities, "trace": "compact"}},
        *(hover(method, **parameters) | {"method": method} for method, parameters in requests.items()),
        *GOODBYE,
    )
    assert (status, errors) == (0, dict.fromkeys([0, *requests, "last"]))


def opening(path, text):
    return {
        "method": "textDocument/didOpen",
        "params": {"textDocument": {"uri": path.as_uri(), "version": 1, "text": text}},
    }


def test_the_first_diagnostics_go_before_the_first_request(tmp_path):
    _, answers = exchange(INITIALIZE, opening(tmp_path / "main.tf", "locals {"), hover(1), *GOODBYE)
    assert [answer.get("id", answer.get("method")) for answer in answers] == [
        0,
        "textDocument/publishDiagnostics",
        1,
        "last",
    ]


def test_the_protocol_library_is_not_loaded_before_it_is_needed():
    command = [sys.executable, "-X", "importtime", "-m", "tfls", "serve"]
    run, _ = exchange(INITIALIZE, {"method": "initialized", "params": {}}, *GOODBYE, command=command)
    assert (b"tfls.server.checks" in run.stderr, b"lsprotocol" in run.stderr) == (True, False)


def test_a_notification_that_is_not_valid_is_passed_over_whole(tmp_path):
    path, start = tmp_path / "main.tf", {"line": 0, "character": 0}
    bad = [None, {"text": 1}, {"text": "", "range": {"start": start}}, {"text": "", "range": {"start": start, "end": {"line": -1, "character": 0}}}]  # fmt: skip
    document = {"uri": path.as_uri(), "version": 2}
    edits = [{"textDocument": document, "contentChanges": [{"text": "{"}, change]} for change in bad]
    run, answers = exchange(
        INITIALIZE,
        opening(path, ""),
        *({"method": "textDocument/didChange", "params": params} for params in [*edits, {}, 5]),
        hover(1),
        *GOODBYE,
    )
    assert [answer["params"]["diagnostics"] for answer in answers if "method" in answer] == [[]]
    assert (run.stderr.count(b"passed over"), b"Traceback" in run.stderr) == (6, False)


def test_the_server_ends_when_the_client_goes_away():
    assert converse(INITIALIZE) == (1, {0: None})


def test_a_client_that_takes_no_action_literals_gets_commands(tmp_path):
    path, start = tmp_path / "main.tf", {"line": 1, "character": 16}
    asked = {"textDocument": {"uri": path.as_uri()}, "range": {"start": start, "end": start}, "context": {"diagnostics": []}}  # fmt: skip
    server = subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=ROOT)

    def answer(*messages, until):
        server.stdin.write(framed(messages))
        server.stdin.flush()
        while True:
            header = b"".join(iter(server.stdout.readline, b"\r\n"))
            if until(found := json.loads(server.stdout.read(int(re.search(rb"\d+", header)[0])))):
                return found

    with server:
        hello = INITIALIZE | {"params": {"processId": None, "capabilities": {"workspace": {"applyEdit": True}}}}
        offered = answer(hello, until=bool)["result"]["capabilities"]
        text = 'output "a" {\n  value = trim(path.root, ".tf")\n}\n'
        request = {"id": 1, "method": "textDocument/codeAction", "params": asked}
        command = answer(opening(path, text), request, until=lambda found: found.get("id") == 1)["result"][0]
        run = {"id": 2, "method": "workspace/executeCommand", "params": {name: command[name] for name in ("command", "arguments")}}  # fmt: skip
        applied = answer(run, until=lambda found: "id" in found)
    assert offered["codeActionProvider"] is True and command["command"] in offered["executeCommandProvider"]["commands"]
    assert applied["method"] == "workspace/applyEdit"
    assert [edit["newText"] for edit in applied["params"]["edit"]["changes"][path.as_uri()]] == ["suffix"]
