"""The syntax that iCalendar and vCard share (RFC 5545, RFC 6350), and that of vCard 2.1 before them.

The libraries for these formats take decoded text. That is too late: phones fold a line in the middle
of a letter's bytes, and older cards name a charset for each value.
"""

import binascii
import re
from collections.abc import Iterator
from typing import NamedTuple

from searchmcp.extract.decode import decode, wide_encoding

_FOLD = re.compile(rb"\n[ \t]")
# In quoted-printable, a line that ends with "=" goes on in the next.
_QUOTED_PRINTABLE_LINE = re.compile(rb"^[^:\n]{0,200}QUOTED-PRINTABLE[^:\n]*:(?:.*=\n(?!END:V))+", re.I | re.M)
_LINE = re.compile(r'(?:[\w-]+\.)?([\w-]+)((?:;(?:[^:"]|"[^"]*")*+)?):(.*)', re.ASCII)
_PARAMETER = re.compile(r';([\w-]+)(?:=((?:[^;"]|"[^"]*")*+))?')
# Some programs escape its punctuation.
_DATA_ADDRESS = re.compile(r"data:[^\s,]*base64\\?,", re.IGNORECASE)
_ESCAPE = re.compile(r"\\([nN,;:\\])")


class Line(NamedTuple):
    # In capitals, as the names of its parameters are. "" for a line that breaks the syntax.
    name: str
    parameters: dict[str, str]
    value: str

    def text(self) -> str:
        """The value without its escapes."""
        return _ESCAPE.sub(lambda escape: "\n" if escape[1] in "nN" else escape[1], self.value).strip()

    def fields(self) -> list[str]:
        """The parts of a name or an address, which semicolons divide."""
        return [self._replace(value=field).text() for field in re.split(r"(?<!\\);", self.value)]

    def file(self) -> bytes | None:
        """The bytes of a file that is given in place, rather than by its address."""
        encoded = self.value
        if address := _DATA_ADDRESS.match(encoded):
            encoded = encoded[address.end() :]
        elif self.parameters.get("ENCODING", "").upper() not in ("B", "BASE64") and "BASE64" not in self.parameters:
            return None
        return binascii.a2b_base64(encoded.encode() + b"==")


def content_lines(data: bytes) -> Iterator[Line]:
    if wide_encoding(data[:4096]):
        data = decode(data).encode()
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"=\n" in data:
        data = _QUOTED_PRINTABLE_LINE.sub(lambda line: line[0].replace(b"=\n", b""), data)
    for text in decode(_FOLD.sub(b"", data)).split("\n"):
        if match := _LINE.match(text):
            yield _parsed(*match.groups())
        elif text.strip():
            yield Line("", {}, text)


def _parsed(name: str, listed: str, value: str) -> Line:
    parameters = {key.upper(): setting.strip('"') for key, setting in _PARAMETER.findall(listed)} if listed else {}
    if "QUOTED-PRINTABLE" in listed.upper():
        value = decode(binascii.a2b_qp(value.encode()), parameters.get("CHARSET"))
    return Line(name.upper(), parameters, value)
