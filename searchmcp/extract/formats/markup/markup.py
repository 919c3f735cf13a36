"""What the readers of HTML, XML and the formats built on them have in common."""

import re
from collections.abc import Iterator

from searchmcp.extract.decode import decode
from searchmcp.extract.formats.office import runs
from searchmcp.extract.items import Property

_DECLARATION = re.compile(
    rb"""<(?:\?xml\s[^>]*?encoding|meta\s[^>]*?charset)\s*=\s*["']?\s*([\w:.-]+)""", re.IGNORECASE
)
# Far beyond the 1,024 bytes that the standard allows: saved pages often start with long comments.
_DECLARATION_REACH = 16_384
_LONGEST_PLACE = 80

_FIELD_BY_NAME = {
    "title": "title",
    "author": "author",
    "creator": "author",
    "subject": "subject",
    **dict.fromkeys(
        (
            "abstract",
            "contributor",
            "copyright",
            "description",
            "identifier",
            "keywords",
            "publisher",
            "rights",
        ),
        "properties",
    ),
}


def decode_markup(data: bytes, declared: str | None = None) -> str:
    """The text of a document that may name its own charset. `declared`, from its container, comes first."""
    if not declared and (declaration := _DECLARATION.search(data, 0, _DECLARATION_REACH)):
        declared = declaration[1].decode("ascii")
        # A declaration that could be read as ASCII is not in a two- or four-byte encoding.
        if declared.lower().startswith(("utf-16", "utf-32", "unicode")):
            declared = None
    return decode(data, declared)


def named_property(name: str, value: str) -> Iterator[Property]:
    """The property, if any, that a <meta> name or a Dublin Core element stands for."""
    field = _FIELD_BY_NAME.get(name.lower())
    if field and (value := " ".join(value.split())):
        yield Property(field, value)


def heading_place(heading: str) -> str:
    """A heading as it is cited: on one line, and short."""
    place = " ".join(runs.resolved(heading, []).split())
    return place if len(place) <= _LONGEST_PLACE else place[: _LONGEST_PLACE - 1].rstrip() + "…"
