"""Functions on a string's bytes: hashes, Base64 and URLs. Each raises `ValueError` where Terraform fails."""

import base64
import hashlib
import re
import urllib.parse
import uuid
import zlib

from tfls import limits
from tfls.values.describing import excerpt

DIGESTS = ("base64sha256", "base64sha512", "md5", "sha1", "sha256", "sha512")
_NAMESPACES = {
    "dns": uuid.NAMESPACE_DNS,
    "url": uuid.NAMESPACE_URL,
    "oid": uuid.NAMESPACE_OID,
    "x500": uuid.NAMESPACE_X500,
}
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
# The character sets for which Python's tables are known to equal Go's.
_CODECS = {name: name for name in ("utf-8", "utf-16le", "utf-16be", "iso-8859-1", "iso-8859-15", "windows-1252")}
_CODECS |= {"latin1": "iso-8859-1", "utf-16": "utf-16be"}


def digest(name: str, content: str | bytes) -> str:
    data = content if isinstance(content, bytes) else content.encode(errors="replace")
    hashed = hashlib.new(name.removeprefix("base64"), data, usedforsecurity=False)
    return base64.b64encode(hashed.digest()).decode() if name.startswith("base64") else hashed.hexdigest()


def uuidv5(namespace: str, name: str) -> str | None:
    if namespace in _NAMESPACES:
        return str(uuid.uuid5(_NAMESPACES[namespace], name))
    if len(namespace) not in (32, 36, 38, 45):
        raise ValueError(f'the namespace is "dns", "url", "oid", "x500" or a UUID, not "{excerpt(namespace)}"')
    is_plain = re.fullmatch(r"[0-9a-fA-F]{8}(-?)(?:[0-9a-fA-F]{4}\1){3}[0-9a-fA-F]{12}", namespace)
    return str(uuid.uuid5(uuid.UUID(namespace), name)) if is_plain else None


def base64encode(text: str) -> str:
    return base64.b64encode(text.encode(errors="replace")).decode()


def base64decode(text: str) -> str:
    try:
        return _bytes_of(text).decode()
    except UnicodeError:
        raise ValueError("what it decodes to is not UTF-8 text") from None


def base64gunzip(text: str) -> str | None:
    packed, unpacker = _bytes_of(text), zlib.decompressobj(wbits=31)
    try:
        unpacked = unpacker.decompress(packed, limits.CONSTANT_LENGTH).decode()
    except (zlib.error, UnicodeError):
        return None
    if unpacker.unconsumed_tail:
        raise limits.LimitError("the size of a value")
    return unpacked if unpacker.eof and not unpacker.unused_data else None


def textencodebase64(text: str, encoding: str) -> str | None:
    mark = "\ufeff" if encoding.lower() == "utf-16" and text else ""
    try:
        return base64.b64encode((mark + text).encode(_CODECS[encoding.lower()])).decode()
    except (KeyError, UnicodeError):
        return None


def textdecodebase64(source: str, encoding: str) -> str | None:
    encoded, name = _bytes_of(source), encoding.lower()
    has_mark = name == "utf-16" and encoded.startswith((b"\xff\xfe", b"\xfe\xff"))
    try:
        text = encoded.decode(name if has_mark else _CODECS[name])
    except (KeyError, UnicodeError):
        return None
    return None if "\ufffd" in text else text


def urlencode(text: str) -> str:
    return urllib.parse.quote_plus(text, errors="replace")


def urldecode(text: str) -> str | None:
    if re.search("%(?![0-9a-fA-F]{2})", text):
        raise ValueError("a `%` is not followed by two hexadecimal digits")
    decoded = urllib.parse.unquote_plus(text)
    return None if "\ufffd" in decoded else decoded


def _bytes_of(text: str) -> bytes:
    joined = text.replace("\r", "").replace("\n", "")
    if not _BASE64.fullmatch(joined):
        raise ValueError("the text is not Base64")
    return base64.b64decode(joined)
