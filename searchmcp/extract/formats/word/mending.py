"""Rewrites a WordprocessingML tree so that its text is just what Word shows.

Mending the tree is surer than mending the text, where a marker cannot be told from the author's words.
"""

from collections import defaultdict

from lxml import etree

from searchmcp.extract.formats.office import drawingml, runs
from searchmcp.extract.formats.office.package import Element, attribute, local_name, namespace

# What would be read as text and is none of the paragraph's: a tab stop, a drawing, a reading above a word.
_NOT_TEXT = ("tabs", "drawing", "pict", "object", "rt")
# The formatting that was there before a tracked change.
_FORMER_PROPERTIES = ("rPrChange", "pPrChange", "tcPrChange", "trPrChange")
_CHARACTERS = {
    "noBreakHyphen": "-", "br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t",
    "footnoteReference": runs.NOTE_MARK, "endnoteReference": runs.NOTE_MARK,
}  # fmt: skip
# The Symbol font keeps the Greek alphabet where other fonts have the Latin one.
_SYMBOL_FONT = dict(
    zip(
        "ABCDEFGHIKLMNOPQRSTUWXYZabcdefghiklmnopqrstuwxyz",
        "ΑΒΧΔΕΦΓΗΙΚΛΜΝΟΠΘΡΣΤΥΩΞΨΖαβχδεφγηικλμνοπθρστυωξψζ",
        strict=True,
    )
)


def accept_changes(root: Element) -> None:
    for deletion in list(root.iter("{*}del", "{*}moveFrom")):
        parent = deletion.getparent()
        if parent is None or len(deletion):
            continue
        if local_name(parent) == "trPr":
            next(parent.iterancestors()).clear()
        elif [local_name(above) for above in parent.iterancestors()][:2] == ["pPr", "p"]:
            _join_to_next(next(parent.iterancestors("{*}p")))
    etree.strip_elements(root, "{*}del", "{*}moveFrom", *_any_namespace(_FORMER_PROPERTIES), with_tail=False)


def join_drop_capitals(root: Element) -> None:
    """Word keeps a large first letter in a paragraph of its own, before the rest of its word."""
    for frame in list(root.iter("{*}framePr")):
        paragraph = next(frame.iterancestors("{*}p"), None)
        if paragraph is not None and attribute(frame, "dropCap") in ("drop", "margin"):
            etree.strip_elements(paragraph, "{*}position")
            _join_to_next(paragraph)


def take_text_boxes(root: Element) -> Element:
    """Move the paragraphs of text boxes to a tree of their own, out of the sentences they float by."""
    boxes = root.makeelement(root.tag, nsmap=root.nsmap)
    for box in list(root.iter("{*}txbxContent")):
        boxes.extend(list(box))
    return boxes


def floating_text(root: Element) -> list[str]:
    """Alternative text, WordArt, watermarks and the readings printed above East Asian words."""
    texts = drawingml.descriptions(root)
    texts += (art.get("string", "") for art in root.iter("{*}textpath"))
    for holder in root.iter("{*}txBody"):
        texts += drawingml.paragraphs(holder)
    texts += ("".join(t.text or "" for t in ruby.iter("{*}t")) for ruby in root.iter("{*}rt"))
    return texts


def spell_out(root: Element) -> None:
    """Make the paragraphs' `t` elements hold all their text, with its tabs, breaks and symbols, and no other."""
    etree.strip_elements(root, *_any_namespace(_NOT_TEXT), with_tail=False)
    for element in list(root.iter("{*}sym", *_any_namespace(tuple(_CHARACTERS)))):
        name = local_name(element)
        element.text = _symbol(element) if name == "sym" else _CHARACTERS[name]
        element.tag = str(element.tag).removesuffix(name) + "t"


def plain_paragraphs(root: Element) -> tuple[dict[Element, list[str]], list[Element]]:
    """The text of each paragraph that is only runs of text, in pieces, and the other paragraphs that have any."""
    word = namespace(root)
    paragraph, wrappers = word + "p", {word + name for name in ("r", "hyperlink", "ins")}
    texts: dict[Element, list[str]] = defaultdict(list)
    others: dict[Element, None] = {}
    for piece in root.iter("{*}t", "{*}checkBox", "{*}ddList"):
        parent = piece.getparent()
        while parent is not None and parent.tag in wrappers:
            parent = parent.getparent()
        if parent is not None and parent.tag == paragraph:
            texts[parent].append(piece.text or "")
        elif (holder := next(piece.iterancestors(paragraph), None)) is not None:
            others[holder] = None
    return texts, list(others)


def _join_to_next(paragraph: Element) -> None:
    """Makes a paragraph run on into the next, with no number of its own, as one whose mark was deleted does."""
    etree.strip_elements(paragraph, "{*}sectPr")
    for properties in list(paragraph.iterchildren("{*}pPr")):
        paragraph.remove(properties)
    following = next(paragraph.itersiblings("{*}p", "{*}tbl", "{*}sdt"), None)
    if following is not None and local_name(following) == "p":
        following[:0] = list(paragraph)


def _symbol(element: Element) -> str:
    try:
        code = int(attribute(element, "char"), 16)
    except ValueError:
        return " "
    if attribute(element, "font") == "Symbol":
        return _SYMBOL_FONT.get(chr(code & 0xFF), " ")
    # Below U+0100 and from U+E000 on, the meaning of a code is up to the font.
    return chr(code) if 0x100 <= code < 0xD800 else " "


def _any_namespace(names: tuple[str, ...]) -> list[str]:
    return ["{*}" + name for name in names]
