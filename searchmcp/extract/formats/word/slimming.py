"""Drops from WordprocessingML, before it is parsed, the markup that has no bearing on its text.

That is some four fifths of a document, and a pattern passes over it several times as fast as a parser
builds it. Only elements in the form that Word writes are dropped: anything else is left to the parser.
"""

import re
from functools import lru_cache

# The rest of a start tag that declares no namespace, and the rest of an empty element.
_START, _EMPTY = rb'(?: w[^=>]*+="[^"]*+")*+>', rb"[^>]*+(?<=/)>"
_GROUPS_OF_LOOKS = b"rPr|tcBorders|tcMar|tabs|pBdr|tblBorders|tblCellMar|tblGrid|latentStyles"
_SINGLE_LOOKS = (
    b"rPr|spacing|ind |tcW|shd|vAlign|vMerge|noWrap|hideMark|cnfStyle|trHeight|cantSplit|keep|widowControl|autoSpace|"
    b"adjustRightInd|snapToGrid|contextualSpacing|proofErr|bookmark|lastRenderedPageBreak"
)
# With one group, so that splitting by it and joining the pieces leaves only that group.
_PLAIN_RUN = re.compile(rb"<w:r%b((?:<w:t(?: [^>/]*+|)>[^<]*+</w:t>|<w:(?:tab|br)/>)*+)</w:r>" % _START)
# With its properties, if all that they have left is an alignment other than centred.
_PARAGRAPH_START = re.compile(rb'<w:p%b(?:<w:pPr>(?:<w:jc w:val="[^c]\w++"/>|)</w:pPr>|)' % _START)
_REPLACEMENTS = (
    (b"<w:tcPr></w:tcPr>", b""),
    (b"<w:tab/>", b"<w:t>\t</w:t>"),
    (b"<w:br/>", b"<w:t>\n</w:t>"),
    (b'<w:t xml:space="preserve">', b"<w:t>"),
    # Word cuts a sentence into a run for each edit.
    (b"</w:t><w:t>", b""),
)


def slimmed(xml: bytes, kept_styles: tuple[str, ...] = ()) -> bytes:
    """Plain text ends up in one `t`, with no run around it. Runs in one of `kept_styles` are not plain."""
    # UTF-16 has NULs, and in CDATA what looks like an element is text.
    if b"\0" in xml or b"<![CDATA[" in xml:
        return xml
    xml = b"".join(_PLAIN_RUN.split(_formatting(kept_styles).sub(b"", xml)))
    xml = _PARAGRAPH_START.sub(b"<w:p>", xml)
    for old, new in _REPLACEMENTS:
        xml = xml.replace(old, new)
    return xml


@lru_cache(64)
def _formatting(kept_styles: tuple[str, ...]) -> re.Pattern[bytes]:
    kept = b"".join(b"|rStyle[^>]*?[\"']%b[\"']" % re.escape(style.encode()) for style in kept_styles)
    # Empty elements, but for those that raise, lower, strike out or delete.
    looks = rb"(?:<w(?::(?!vertAlign|strike|dstrike|position|del|moveFrom%b)|14:)%b)*+" % (kept, _EMPTY)
    return re.compile(
        rb"<w:(?:(?:%b)%b%b</w:\w++>|(?:%b)%b)" % (_GROUPS_OF_LOOKS, _START, looks, _SINGLE_LOOKS, _EMPTY)
    )
