"""Audio and video: the tags, and the names of tracks and chapters."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import IO, Any

from pymediainfo import MediaInfo

from searchmcp.errors import DamagedError
from searchmcp.extract.decode import decode
from searchmcp.extract.items import Dates, Item, Problem, Property
from searchmcp.extract.source import Source

_FIELD_BY_TAG = {
    **dict.fromkeys(("Title", "Movie", "Track"), "title"),
    **dict.fromkeys(("Performer", "Album_Performer", "Composer", "Director", "Author", "ARTIST", "artist"), "author"),
    "Subject": "subject",
}
# MediaInfo reports tags and measurements together. Any name can be a tag, so it is these that are listed.
_MEASUREMENT = re.compile(
    r"@|Format|Codec|File|Duration|Overall|Frame|Stream|Unique|ID$|Interleaved|Cover|Is[A-Z]|Encod(?:ed_[ADL]|ing)"
    r"|Tagged_Date|ErrorDetection|Conformance|.*(?:Count|Size|Gain|Peak|_Position|_Total|_String)$"
)
_WITHOUT_WORDS = ("Yes", "No", "(Binary)")
# Tags lie at the start or the end, and MediaInfo seeks between them. It reads on only when lost.
_MOST_BYTES_READ = 64 << 20


class _Rationed:
    """A stream that ends early once its ration has been read."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.seek, self.tell = stream.seek, stream.tell
        self.ration = _MOST_BYTES_READ

    def read(self, size: int) -> bytes:
        data = self._stream.read(min(size, self.ration))
        self.ration -= len(data)
        return data


def read(source: Source) -> Iterator[Item]:
    with source.open() as stream:
        # Given a path instead of a stream, MediaInfo would follow references to other files and URLs.
        rationed = _Rationed(stream)
        report = MediaInfo.parse(rationed, output="JSON", parse_speed=0, full=False, encoding_errors="replace")
    general, *tracks = (json.loads(report, strict=False).get("media") or {}).get("track") or [{}]
    tags = list(_tags(general))
    if not (general.get("Format") or tags):
        raise DamagedError("not audio or video of a known kind")
    yield from tags
    for track in tracks:
        yield from (Property("properties", name) for name in _names(track))
    with suppress(ValueError):
        yield Dates(datetime.fromisoformat(str(general.get("Encoded_Date")).replace(" UTC", "Z")))
    if not rationed.ration:
        yield Problem(f"only the first {_MOST_BYTES_READ >> 20} MB were searched for tags")


def _tags(fields: dict[str, Any]) -> Iterator[Property]:
    for name, value in (fields | fields.get("extra", {})).items():
        if not _MEASUREMENT.match(name) and (text := _text(value)) and text not in _WITHOUT_WORDS:
            yield Property(_FIELD_BY_TAG.get(name, "properties"), text)


def _names(track: dict[str, Any]) -> list[str]:
    """A track's title, or the chapter names of a menu, which are keyed by their times."""
    chapters = [value for time, value in track.get("extra", {}).items() if re.match(r"_\d\d_", time)]
    return [text for value in (track.get("Title"), *chapters) if (text := _text(value))]


def _text(value: Any) -> str:
    # A value with a line break or an odd character comes in base64.
    if isinstance(value, dict) and value.get("@dt") == "binary.base64":
        return base64.b64decode(value["#value"]).decode(errors="replace")
    if not isinstance(value, str):
        return ""
    try:
        # WAV, AVI and ID3v1 tags are taken for Latin-1, though most programs now write UTF-8 there.
        return decode(value.encode("latin-1"), "latin-1")
    except UnicodeEncodeError:
        return value
