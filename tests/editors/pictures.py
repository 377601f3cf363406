"""Takes the pictures of the manual in real VS Code: `python -m tests.editors.pictures`."""

import shutil
import tempfile
from pathlib import Path

from tests.editors.test_vscode import use_vs_code
from tests.tools import ROOT

RECORD = 'resource "aws_route53_record" "www" {\n  ttl = 300\n  \n}\n'


def picture(name, first_line, lines):
    clip = {"x": 360, "y": 92 + 19 * (first_line - 1), "width": 1025, "height": 19 * lines}
    return ["screenshot", ROOT / f"docs/images/{name}.png", clip]


def main():
    steps = [
        ["open", "disks/main.tf"],
        ["until", ".view-line", "bool → string"],
        ["summon", "17:24", ["Control+k", "Control+i"], ".monaco-hover:visible .monaco-tokenized-source"],
        picture("hover", 3, 17),
        ["summon", "12:13", ["Control+."], ".action-widget .monaco-list-row.action"],
        picture("quick-fix", 11, 10),
        ["open", "dns/main.tf"],
        ["summon", "3:3", ["Control+Space"], ".suggest-widget.visible .monaco-list-row"],
        picture("completion", 1, 16),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "project")
        shutil.copytree(ROOT / "examples/lossy-concat", folder / "disks")
        (folder / "dns").mkdir()
        (folder / "dns/main.tf").write_text(RECORD)
        use_vs_code(folder, Path(scratch, "home"), steps)


if __name__ == "__main__":
    main()
