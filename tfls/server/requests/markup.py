"""Hovers and tooltips as Markdown or as plain text. Whatever the user wrote stays text."""

from urllib.parse import quote

from lsprotocol import types as lsp

from tfls.ide.hover import Hover
from tfls.ide.notes import Note
from tfls.markdown import code_block, plain, prose
from tfls.server.documents import Documents


def hover_content(hover: Hover, documents: Documents, as_markdown: bool) -> lsp.MarkupContent:
    heading = ": ".join(filter(None, [hover.name, hover.type]))
    if not as_markdown:
        notes = [
            f"{note.text} ({place})".lstrip()
            if (place := note.page or _label(note))
            else f"{note.text}\n{note.code}".strip()
            for note in hover.notes
        ]
        return lsp.MarkupContent(lsp.MarkupKind.PlainText, "\n\n".join([heading, *notes]))
    notes = [
        (prose(note.text) + _link(note, documents)).lstrip() + (note.code and f"\n{code_block(note.code)}")
        for note in hover.notes
    ]
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n\n".join([code_block(heading), *notes]))


def _link(note: Note, documents: Documents) -> str:
    if not note.place:
        return f" [Documentation]({note.page})" if note.page else ""
    position = documents.position(note.place.path, note.place.start)
    target = quote(documents.uri(note.place.path), safe="%/:")
    label = plain(" ".join(_label(note).split()))
    return f" [{label}]({target}#L{position.line + 1},{position.character + 1})"


def _label(note: Note) -> str:
    return f"{note.place.path.name}:{note.place.line + 1}" if note.place else ""
