"""Drops from WordprocessingML, before it is parsed, the formatting that has no bearing on its text.

That is some four fifths of a document, and a pattern passes over it several times as fast as a parser
builds it. Only whole elements in the form that Word writes are dropped: anything else is left to the parser.
"""

import re

# Empty elements, but for those that raise, lower, strike out or delete.
_LOOKS = rb"(?:<w(?::(?!vertAlign|d?strike|position|rStyle|del|moveFrom)|14:)[^>]*+(?<=/)>)*+"
_PLAIN_RUN = re.compile(
    rb"<w:r(?: [^>]*+(?<!/)|)>(?:<w:rPr>%b</w:rPr>|)<w:t(?: [^>/]*+|)>([^<]*+)</w:t></w:r>" % _LOOKS
)
_FORMATTING = re.compile(
    rb"<w:(?:(?:rPr|tcBorders|tcMar|tabs|pBdr|tblBorders|tblCellMar|tblGrid)>%b</w:\w++>"
    rb"|(?:spacing|ind|tcW|shd|vAlign|proofErr|bookmarkStart|bookmarkEnd|lsdException) [^>]*+(?<=/)>)" % _LOOKS
)


def slimmed(xml: bytes) -> bytes:
    # UTF-16 has NULs, and in CDATA what looks like an element is text.
    if b"\0" in xml or b"<![CDATA[" in xml:
        return xml
    return _FORMATTING.sub(b"", _with_runs_joined(xml))


def _with_runs_joined(xml: bytes) -> bytes:
    """Word cuts a sentence into a run for each edit. Plain runs that follow each other become one."""
    # The text of each run now stands between two NULs, so two in a row are where runs meet.
    pieces = b"\0".join(_PLAIN_RUN.split(xml)).replace(b"\0\0", b"").split(b"\0")
    pieces[1::2] = [b"<w:r><w:t>%b</w:t></w:r>" % text for text in pieces[1::2]]
    return b"".join(pieces)
