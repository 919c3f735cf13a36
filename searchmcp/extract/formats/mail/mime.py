"""The structure of a MIME message: headers, parts and transfer encodings.

The standard library's parser goes through every line of every attachment in Python, and cannot give
back the bytes of an attached message. This one searches for the boundaries and decodes on demand.
"""

import binascii
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from email.utils import decode_params, unquote
from itertools import groupby

from searchmcp.extract.decode import decode

_BLANK_LINE = re.compile(rb"\n\r?\n")
_HEADER_START = re.compile(rb"[!-9;-~]+[ \t]*:|>?From ")
_HEADER = re.compile(rb"^([!-9;-~]+)[ \t]*:(.*(?:\n[ \t].*)*)", re.MULTILINE)
_PARAMETER = re.compile(r'[;\s]\s*([^\s=;"]+)\s*=\s*("(?:\\.|[^"\\])*"|[^;]*)')
_ENCODED_WORD = r"=\?([^?*\s]+)[^?\s]*\?([bBqQ])\?([^?]*)\?="
_ENCODED_RUN = re.compile(rf"{_ENCODED_WORD}(?:\s*{_ENCODED_WORD})*")
_DELIMITER_END = re.compile(rb"(--)|[ \t]*\r?(?:\n|\Z)")
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/]")
_BASE64_LINES = re.compile(rb"[A-Za-z0-9+/\r\n]+")


class Entity:
    """A message or one of its parts: the span `data[start:end]`."""

    def __init__(self, data: bytes, start: int = 0, end: int | None = None, default_type: str = "text/plain"):
        self._data = data
        self._end = len(data) if end is None else end
        self._body_start = _body_start(data, start, self._end)
        self._headers: dict[bytes, list[bytes]] = {}
        headers_end = 0
        for header in _HEADER.finditer(head := data[start : self._body_start]):
            self._headers.setdefault(header[1].lower(), []).append(header[2])
            headers_end = header.end()
        # Text that follows the headers with no blank line between is the start of the body.
        if head[headers_end:].strip() and self.keyword("content-transfer-encoding") != "base64":
            self._body_start = start + headers_end
        declared_type = self.keyword("content-type")
        self.type = declared_type if "/" in declared_type else default_type
        self._parameters = _parameters(self._first("content-type").decode("latin-1"))
        self.charset = self._parameters.get("charset")
        # Known once `parts` has been run through.
        self.is_cut_short = False

    def headers(self, name: str) -> list[str]:
        """The decoded values of every header with this lower-case name."""
        values = (_decode_words(self._header_text(raw)) for raw in self._headers.get(name.encode(), ()))
        return [value for value in values if value]

    def keyword(self, name: str) -> str:
        """The first word of a header, in lower case and without its parameters."""
        words = self._first(name).replace(b";", b" ").split(None, 1)
        return words[0].decode("latin-1").strip('"').lower() if words else ""

    def parameter(self, name: str) -> str:
        """A parameter of the content type."""
        return self._parameters.get(name, "")

    def file_name(self) -> str:
        for header, parameter in (("content-disposition", "filename"), ("content-type", "name")):
            if name := _parameters(self._header_text(self._first(header))).get(parameter):
                return _decode_words(name)
        return ""

    def body(self) -> bytes:
        """The content, with its transfer encoding undone."""
        encoded = self._data[self._body_start : self._end]
        encoding = self.keyword("content-transfer-encoding")
        if encoding == "base64":
            return _from_base64(encoded)
        if encoding == "quoted-printable":
            return binascii.a2b_qp(encoded)
        return from_uuencode(encoded) if "uue" in encoding else encoded

    def parts(self) -> Iterator["Entity"]:
        """The parts of a multipart. There are none if its boundary never occurs."""
        default_type = "message/rfc822" if self.type == "multipart/digest" else "text/plain"
        start = None
        for line_start, line_end, is_last in self._delimiters():
            if start is not None:
                yield Entity(self._data, start, max(start, line_start), default_type)
            if is_last:
                return
            start = line_end
        if start is not None and self._data[start : self._end].strip():
            self.is_cut_short = True
            yield Entity(self._data, start, self._end, default_type)

    def _delimiters(self) -> Iterator[tuple[int, int, bool]]:
        if not (boundary := self.parameter("boundary").rstrip()):
            return
        data, delimiter = self._data, b"\n--" + boundary.encode("latin-1", "replace")
        position = max(self._body_start - 1, 0)
        while (found := data.find(delimiter, position, self._end)) >= 0:
            position = found + len(delimiter)
            if ending := _DELIMITER_END.match(data, position, self._end):
                # The line break before a delimiter belongs to it, and not to the part above.
                start = found - 1 if data.endswith(b"\r", 0, found) else found
                yield start, ending.end(), bool(ending[1])

    def _first(self, name: str) -> bytes:
        return self._headers.get(name.encode(), [b""])[0]

    def _header_text(self, raw: bytes) -> str:
        # Old mailers write headers unencoded in the body's charset, which may be 7-bit with escapes.
        is_plain = raw.isascii() and b"\x1b" not in raw
        return " ".join((raw.decode("ascii") if is_plain else decode(raw, self.charset)).split())


def _body_start(data: bytes, start: int, end: int) -> int:
    if not _HEADER_START.match(data, start, end):
        return start + next((len(nl) for nl in (b"\n", b"\r\n") if data.startswith(nl, start, end)), 0)
    blank_line = _BLANK_LINE.search(data, start, end)
    return blank_line.end() if blank_line else end


def _parameters(header: str) -> dict[str, str]:
    pairs = [(name.lower(), value.strip()) for name, value in _PARAMETER.findall(header)]
    if any("*" in name for name, _ in pairs):
        # Mixed numbered and unnumbered continuations make the library fail; the plain name may still serve.
        with suppress(TypeError):
            return {name: _extended_value(value) for name, value in decode_params([("", ""), *pairs])[1:]}
    return {name: unquote(value) for name, value in pairs}


def _extended_value(value: str | tuple[str | None, str | None, str]) -> str:
    if isinstance(value, str):
        return unquote(value)
    charset, _, text = value
    return decode(unquote(text).encode("latin-1", "replace"), charset)


def _decode_words(text: str) -> str:
    return _ENCODED_RUN.sub(_decode_run, text).strip() if "=?" in text else text


def _decode_run(run: re.Match[str]) -> str:
    """Neighbouring words are decoded as one, since mailers split characters between them."""
    return "".join(
        decode(b"".join(_word_bytes(encoding, text) for _, encoding, text in words), charset)
        for charset, words in groupby(re.findall(_ENCODED_WORD, run[0]), lambda word: word[0].lower())
    )


def _word_bytes(encoding: str, text: str) -> bytes:
    return _from_base64(text.encode()) if encoding in "bB" else binascii.a2b_qp(text.encode(), header=True)


def _from_base64(encoded: bytes) -> bytes:
    """Decodes past padding, which some mailers put on every line, but not a list's plain footer."""
    first, *others = encoded.split(b"=")
    runs = [first, *filter(_BASE64_LINES.fullmatch, others)]
    return b"".join(map(_from_unpadded_base64, runs))


def _from_unpadded_base64(run: bytes) -> bytes:
    try:
        return binascii.a2b_base64(run + b"==")
    except binascii.Error:
        # Cut off one character into a group.
        return binascii.a2b_base64(_NOT_BASE64.sub(b"", run)[:-1])


def from_uuencode(encoded: bytes) -> bytes:
    message = Message()
    message["Content-Transfer-Encoding"] = "uuencode"
    message.set_payload(encoded.decode("ascii", "surrogateescape"))
    decoded = message.get_payload(decode=True)
    return decoded if isinstance(decoded, bytes) else encoded
