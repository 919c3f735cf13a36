"""What a file really is. Its bytes decide where they can, and its name where they cannot."""

import re

from searchmcp.errors import DamagedError, PasswordError, UnsupportedError
from searchmcp.extract.decode import decode
from searchmcp.extract.source import Source
from searchmcp.extract.table import READER_OF, UNOPENED, WEB_STUBS, named_type

HEAD_BYTES = 4096

_SIGNATURES = {
    "pdf": rb"%PDF-",
    "rtf": rb"(?:\xef\xbb\xbf)?\s{0,8}\{\\rt",
    "zip": rb"PK(?:\x03\x04|\x05\x06|\x07\x08)",
    "ole": rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "gz": rb"\x1f\x8b\x08",
    "bz2": rb"BZh[1-9](?:1AY&SY|\x17rE8P)",
    "xz": rb"\xfd7zXZ\0",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "rar": rb"Rar!\x1a\x07",
    "tnef": rb"\x78\x9f\x3e\x22",
    "mobi": rb".{60}BOOKMOBI",
    "pst": rb"!BDN.{4}S[MO]",
    "chm": rb"ITSF[\x02\x03]\0",
    "djvu": rb"AT&TFORM",
    "one": rb"\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d",
    "jpg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n",
    "gif": rb"GIF8[79]a",
    "dcm": rb".{128}DICM\x02\0",
    "tif": rb"II[*+]\0|MM\0[*+]",
    "bmp": rb"BM.{4}\0\0\0\0",
    "webp": rb"RIFF.{4}WEBP",
    "jp2": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "psd": rb"8BPS\0",
    "emf": rb"\x01\0\0\0.{36} EMF",
    "wmf": rb"\xd7\xcd\xc6\x9a",
    "avif": rb"\0...ftypavi[fs]",
    "heic": rb"\0...ftyp(?:hei[cxms]|hevc|m[is]f1)",
    "mp4": rb"\0...ftyp",
    "mp3": rb"ID3[\x02-\x04]\0",
    "wav": rb"RIFF.{4}WAVE",
    "avi": rb"RIFF.{4}AVI ",
    "flac": rb"fLaC[\0\x80]",
    "ogg": rb"OggS\0",
    "mkv": rb"\x1a\x45\xdf\xa3",
    "flv": rb"FLV\x01",
    "asf": rb"\x30\x26\xb2\x75\x8e\x66",
    "torrent": rb"d8:announce\d",
    "tar": rb".{257}ustar(?:\0|  \0)",
}
_SIGNED_TYPES = list(_SIGNATURES)
_SIGNATURE = re.compile(b"|".join(b"(%s)" % pattern for pattern in _SIGNATURES.values()), re.DOTALL)

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"

# A part that only this kind of ZIP package has, and a stream that only this kind of OLE file has.
_PACKAGE_FOLDERS = {"word/": "docx", "xl/": "xlsx", "ppt/": "pptx", "visio/": "vsdx"}
_IWORK_PARTS = (
    {"Index/Document.iwa"},
    {"Index.zip", "Metadata/Properties.plist"},
    *({index, "buildVersionHistory.plist"} for index in ("index.xml", "index.xml.gz", "index.apxl", "index.apxl.gz")),
)
_OLD_IWORK = re.compile(rb"<(?:sl:document|ls:document|key:presentation) [^>]*developer\.apple\.com")
_MIMETYPES = {
    b"epub": "epub",
    b".text": "odt",
    b".spreadsheet": "ods",
    b".presentation": "odp",
    b".graphics": "odg",
}
_OLE_STREAMS = {
    "worddocument": "doc",
    "workbook": "xls",
    "book": "xls",
    "powerpoint document": "ppt",
    "__properties_version1.0": "msg",
    "visiodocument": "vsd",
}
_OLE_TYPES = frozenset((*_OLE_STREAMS.values(), "mpp"))

_TEXT_TYPES = frozenset(("txt", "md", "csv", "json"))
_MARKUP_TYPES = frozenset(
    ("html", "mhtml", "xml", "fb2", "eml", "emlx", "mbox", "enex", "fodt", "fods", "fodp", "fodg")
)
# Programs have long saved plain text under these names, and other formats share them (.dot, .pot, .msg, .key).
_OFTEN_TEXT = {"": "txt", "doc": "txt", "rtf": "txt", "xls": "csv", "ppt": "txt", "msg": "txt", "key": "txt"}
_HEADER_LINES = re.compile(r"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
_MAIL_HEADER = re.compile(r"^(from|to|subject|date|received|message-id|mime-version|return-path):", re.I | re.M)
_HTML = re.compile(r"<(?:!doctype\s+html|html|head|body|table|meta|div|p|h1)[\s>]", re.I)
_CARD = re.compile(r"BEGIN:(VCALENDAR|VCARD)\s", re.I)
_CONTROLS = re.compile("[\0-\x08\x0e-\x19\x1c-\x1f\ufffd]")


def detect(source: Source) -> str:
    """The type to read the file as. Raises a `ReadError` where no reader could do anything with it."""
    named = supported_type(source.name)
    head = source.read(HEAD_BYTES)
    if head.startswith(_LFS_POINTER):
        raise UnsupportedError("it only points to a file in Git LFS: run git lfs pull to search it")
    match = _SIGNATURE.match(head)
    if not match:
        return named if named in _TEXT_TYPES else _unsigned_type(head, named)
    found = _SIGNED_TYPES[(match.lastindex or 0) - 1]
    if found == "zip":
        return _zip_type(source, named)
    if found == "ole":
        return _ole_type(source, named)
    # One signature serves many audio and video types, so there the name says more.
    return named if named and READER_OF[named].name == READER_OF[found].name == "media" else found


def supported_type(name: str) -> str:
    """The type that a name claims. Raises for one that is not worth opening."""
    named = named_type(name)
    if named in WEB_STUBS:
        raise UnsupportedError(f".{named} is only a link to a document on the web: download the document to search it")
    if named in UNOPENED:
        raise UnsupportedError(f".{named}")
    return named


def is_binary(text: str) -> bool:
    """Whether decoding gave nonsense. Runs of NULs prove nothing: crashes leave them in logs."""
    sample = re.sub("\0{8,}", "", text[:HEAD_BYTES])
    return len(_CONTROLS.findall(sample)) > 1 + len(sample) // 25 or (bool(text) and not text.strip("\0"))


def _unsigned_type(head: bytes, named: str) -> str:
    if named in ("ics", "vcf"):
        # Tables of genetic variants are named .vcf too.
        return named if "BEGIN:V" in decode(head).upper() else "txt"
    if named in ("", "xml") and _OLD_IWORK.search(head):
        return "iwork"
    if named in _MARKUP_TYPES:
        return named
    if not head and named not in ("", "txt"):
        raise DamagedError("the file is empty")
    if named == "pdf" and b"%PDF-" in head:
        return named
    text = decode(head)
    if is_binary(text):
        if named in ("", "key"):
            raise UnsupportedError("binary data of an unknown kind")
        return named
    # Anything else that is plain text is left to its named reader, which will call it damaged.
    return _markup_type(text.lstrip()) or _OFTEN_TEXT.get(named, named)


def _markup_type(text: str) -> str:
    if card := _CARD.match(text):
        return "vcf" if card[1].upper() == "VCARD" else "ics"
    if text.startswith("<"):
        if text.startswith("<?xml") and not re.search(r"<html[\s>]", text, re.I):
            return "xml"
        return "html" if _HTML.search(text) else ""
    if text.startswith("From ") and _mail_type(text.partition("\n")[2]):
        return "mbox"
    return _mail_type(text)


def _mail_type(text: str) -> str:
    match = _HEADER_LINES.match(text)
    headers = match[0].lower() if match else ""
    names = set(_MAIL_HEADER.findall(headers))
    if "mime-version" in names and "multipart/related" in headers and not names & {"to", "received"}:
        return "mhtml"
    return "eml" if len(names) >= 3 or "received" in names else ""


def _zip_type(source: Source, named: str) -> str:
    import zipfile

    try:
        with source.open() as stream, zipfile.ZipFile(stream) as archive:
            names = archive.namelist()
            mimetype = archive.open("mimetype").read(100) if "mimetype" in names else b""
    except (zipfile.BadZipFile, RuntimeError, ValueError):
        return named or "zip"
    if _is_iwork(names):
        return named if named in ("pages", "numbers", "key") else "iwork"
    found = _package_type(names) or next((kind for mark, kind in _MIMETYPES.items() if mark in mimetype), "")
    if not found:
        # These two may lack their `mimetype` and still open.
        return named if named == "epub" or (named.startswith("o") and "content.xml" in names) else "zip"
    if named and READER_OF[named] is READER_OF[found] and _is_variant(named, found):
        return named
    return found


def _is_iwork(names: list[str]) -> bool:
    """A ZIP file that holds such a document beside other files is an archive."""
    top = {name.partition("/")[0] for name in names} - {"__MACOSX"}
    folder = f"{top.pop()}/" if len(top) == 1 else ""
    if folder.endswith((".pages/", ".numbers/", ".key/")):
        names = [name.removeprefix(folder) for name in names]
    return any(parts.issubset(names) for parts in _IWORK_PARTS)


def _is_variant(named: str, found: str) -> bool:
    """Whether `named` is the template, show or macro-enabled form of `found`."""
    if found.startswith("o"):
        return named[-1] == found[-1]
    return len(named) == 4 and "xlsb" not in (named, found)


def _package_type(names: list[str]) -> str:
    # A printer driver stores each part in pieces, under a folder of the part's name.
    if not any(name.startswith("[Content_Types].xml") for name in names):
        return ""
    if "xl/workbook.bin" in names:
        return "xlsb"
    if any(".fdseq" in name for name in names):
        return "xps"
    folders = {name.replace("\\", "/").partition("/")[0].lower() + "/" for name in names}
    return next((kind for folder, kind in _PACKAGE_FOLDERS.items() if folder in folders), "")


def _ole_type(source: Source, named: str) -> str:
    import olefile  # type: ignore[import-untyped]

    try:
        with source.open() as stream:
            streams = {entry.name.lower() for entry in olefile.OleFileIO(stream).root.kids}
    except olefile.olefile.OleFileError:
        if named in _OLE_TYPES:
            return named
        raise
    if "encryptedpackage" in streams:
        return _locked_type(named)
    found = next((kind for name, kind in _OLE_STREAMS.items() if name in streams), "")
    if not found and named not in _OLE_TYPES:
        raise UnsupportedError("an OLE file of an unknown kind")
    return found or named


def _locked_type(named: str) -> str:
    """Encryption hides what kind of Office file this is, so the name picks the reader that tries passwords."""
    if named in ("doc", "xls", "ppt"):
        return f"{named}x"
    if named and READER_OF[named].name in ("docx", "spreadsheet", "slides"):
        return named
    raise PasswordError
