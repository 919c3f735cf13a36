"""Which reader takes which file. A new format is one module under `formats/` and one row here.

A *type* is a format's usual extension: `jpg` for both `.jpg` and `.jpeg`, `txt` for all plain text.
"""

from typing import NamedTuple


class Reader(NamedTuple):
    # Under `formats/`.
    module: str
    # Raised when the reader finds more than it did, so that indexes read its files again.
    version: int
    # Types, apart by spaces. Other extensions of a type follow it after slashes.
    types: str
    # The libraries that it imports, apart by spaces. Installing one has the files that lacked it read again.
    libraries: str = ""
    # Its members are the documents, and it has no text of its own.
    container: bool = False
    # It never loads the whole file, so no size is too large.
    streams: bool = False

    @property
    def name(self) -> str:
        """Indexes record it beside the version, so it must not change."""
        return self.module.rpartition(".")[2]


_PLAIN_TEXT = (
    "txt/text/log/rst/adoc/asciidoc/org/tex/bib/srt/vtt/nfo/diff/patch/yaml/yml/toml/ini/cfg/conf/"
    "properties/sql/py/pyi/js/mjs/jsx/ts/tsx/vue/css/scss/java/kt/scala/groovy/gradle/c/h/cc/cpp/cxx/hpp/cs/"
    "vb/bas/go/rs/swift/m/rb/php/pl/pm/lua/r/jl/dart/hs/pas/f90/asm/sh/bash/zsh/bat/cmd/ps1"
)
_PICTURES = "jpg/jpeg/jpe/jfif png tif/tiff bmp/dib gif webp avif heic/heif/hif jp2/j2k/jpx/jpf psd pnm/pbm/pgm/ppm"
_MEDIA = "mp3 wav flac ogg/oga/opus m4a/m4b aiff/aif wma mp4/m4v/3gp mov/qt avi flv asf/wmv mkv/webm mpg/mpeg"

READERS = (
    Reader("text.text", 2, _PLAIN_TEXT, "chardet", streams=True),
    Reader("text.markdown", 2, "md/markdown", "chardet", streams=True),
    Reader("sheets.delimited", 2, "csv/tsv/tab", "chardet", streams=True),
    Reader("text.json_text", 2, "json/jsonl/ndjson/ipynb", "chardet", streams=True),
    Reader("pdf.pdf", 2, "pdf", "pymupdf"),
    Reader("media.image", 2, _PICTURES, "PIL lxml pillow_heif"),
    Reader("media.metafile", 2, "emf wmf", "PIL"),
    Reader("word.docx", 2, "docx docm dotx dotm", "docx2python office_oxide lxml msoffcrypto PIL"),
    Reader("word.legacy_word", 2, "doc/dot", "office_oxide olefile lxml msoffcrypto PIL"),
    Reader(
        "sheets.spreadsheet",
        2,
        "xls/xlt/xla xlsx xlsm xlsb xltx xltm xlam",
        "xlrd babel office_oxide msoffcrypto olefile lxml PIL",
    ),
    Reader(
        "slides.slides", 2, "ppt/pps/pot pptx pptm potx potm ppsx ppsm", "office_oxide olefile lxml msoffcrypto PIL"
    ),
    Reader("office.odf", 2, "odt ott ods ots odp otp odg otg fodt fods fodp fodg", "lxml PIL"),
    Reader("iwork.iwork", 1, "pages numbers key iwork", "cramjam lxml PIL"),
    Reader("office.visio", 2, "vsdx/vsdm/vssx/vstx", "lxml"),
    Reader("word.rtf", 2, "rtf", "anydoc lxml PIL"),
    Reader("office.onenote", 2, "one", "lxml"),
    Reader("office.ole_properties", 1, "vsd/vss/vst mpp", "olefile lxml"),
    Reader("markup.html", 2, "html/htm/xhtml/shtml", "selectolax PIL"),
    Reader("markup.mhtml", 2, "mhtml/mht", "selectolax PIL"),
    Reader("markup.epub", 2, "epub", "selectolax lxml PIL"),
    Reader("markup.xml", 2, "xml/xsd/xsl/xslt/rss/atom/kml/gpx/svg fb2", "lxml"),
    Reader("markup.chm", 2, "chm", "pylibmspack selectolax PIL"),
    Reader("books.xps", 1, "xps/oxps", "pymupdf lxml"),
    Reader("books.mobi", 1, "mobi/azw/azw3", "selectolax PIL"),
    Reader("media.djvu", 2, "djvu/djv", "djvu_rs PIL"),
    Reader("mail.eml", 2, "eml emlx", "selectolax"),
    Reader("outlook.msg", 2, "msg/oft", "olefile selectolax"),
    Reader("outlook.tnef", 1, "tnef/tnf", "selectolax"),
    Reader("mail.mbox", 2, "mbox/mbx", container=True, streams=True),
    Reader("outlook.pst", 2, "pst/ost", container=True, streams=True),
    Reader("organizer.cards", 1, "ics/ical/vcs vcf/vcard", "selectolax PIL"),
    Reader("organizer.enex", 1, "enex", "lxml", container=True, streams=True),
    Reader("archives.zip_archive", 2, "zip", "inflate64", container=True, streams=True),
    Reader("archives.tar_archive", 1, "tar", container=True, streams=True),
    Reader("archives.seven_zip", 1, "7z", "py7zr", container=True, streams=True),
    Reader("archives.rar_archive", 1, "rar", "rars", container=True),
    Reader("archives.compressed", 1, "gz/gzip bz2 xz", streams=True),
    Reader("media.media", 1, _MEDIA, "pymediainfo", streams=True),
    Reader("media.dicom", 1, "dcm/dicom", "pydicom", streams=True),
    Reader("media.torrent", 1, "torrent"),
)

# The name in `Part.readers` for a file that no row takes. Its version is raised whenever a format is added.
UNSUPPORTED = "unsupported"
_UNSUPPORTED_VERSION = 2

# Never opened: programs, disk images, fonts, databases, and formats that have no reader.
_BINARIES = (
    "exe dll so dylib lib class jar war pyc pyd wasm msi apk deb rpm pkg iso dmg img vmdk vdi vhd vhdx "
    "qcow2 ttf otf woff woff2 ico icns sqlite sqlite3 mdb accdb parquet npy npz pkl onnx safetensors gguf "
    "cab zst cr2 cr3 nef arw dng wpd pub indd dwg"
)
# What Google Drive and Dropbox leave in a folder for a document that exists only on the web.
WEB_STUBS = frozenset(
    ("gdoc", "gsheet", "gslides", "gdraw", "gform", "gtable", "gmap", "gsite", "gjam", "gscript", "paper")
)
UNOPENED = frozenset(_BINARIES.split()) | WEB_STUBS
# Readers that go through a file once from its start, and so can be fed while it is decompressed.
SEQUENTIAL = frozenset(("text", "markdown", "delimited", "json_text", "tar_archive"))
_COMPRESSED_TARS = {"tgz": "gz", "tbz": "bz2", "tbz2": "bz2", "txz": "xz"}
_COMPRESSIONS = {"gz": "gzip", "bz2": "bzip2", "xz": "xz"}

READER_OF = {group.split("/")[0]: reader for reader in READERS for group in reader.types.split()}
_TYPE_OF = {
    extension: group.split("/")[0]
    for reader in READERS
    for group in reader.types.split()
    for extension in group.split("/")
} | _COMPRESSED_TARS


def extension_of(name: str) -> str:
    _, dot, extension = name.rpartition(".")
    return extension.lower() if dot and extension.isalnum() else ""


def named_type(name: str) -> str:
    """The type that a name claims: one in READER_OF or UNOPENED, or "" for an unknown extension."""
    extension = extension_of(name)
    return _TYPE_OF.get(extension) or (extension if extension in UNOPENED else "")


def unpacked_name(name: str) -> str:
    """The name of what a gzip, bzip2 or xz file holds."""
    if named_type(name) not in _COMPRESSIONS:
        return name
    stem = name.rpartition(".")[0]
    return f"{stem}.tar" if extension_of(name) in _COMPRESSED_TARS else stem


def reading_key(name: str) -> str:
    """The same for two names exactly when the same bytes would be read the same way."""
    kind = named_type(name)
    if kind in _COMPRESSIONS:
        return f"{_COMPRESSIONS[kind]}+{reading_key(unpacked_name(name))}"
    return "text" if kind == "txt" else kind or "unknown"


def extensions() -> list[str]:
    return sorted(_TYPE_OF)


def types_asked_for(typed: str) -> tuple[str, ...]:
    """The extensions in a list such as "PDF, .jpeg", each with its type, unless that is just plain text."""
    asked = [word.strip("*.") for word in typed.lower().replace(",", " ").replace(";", " ").split()]
    kinds = (_TYPE_OF.get(extension, extension) for extension in asked)
    return tuple(dict.fromkeys([*asked, *(kind for kind in kinds if kind != "txt")]))[:100]


def needs_whole_file(name: str) -> bool:
    """False where at most the file's properties are read, however large it is."""
    kind = named_type(name)
    return not (kind in UNOPENED or (kind and READER_OF[kind].name == "media"))


def ocr_priority(name: str) -> int:
    """Lower goes first: likely scans, then what may hold scans, then screenshots, then photos."""
    kind = named_type(name)
    if kind in ("pdf", "tif", "djvu"):
        return 0
    if kind in READER_OF and READER_OF[kind].name == "image":
        return 3 if kind in ("jpg", "webp", "avif", "heic") else 2
    return 1


def lacking_library(reader: Reader) -> str:
    """The name in `Part.readers` for a file that its reader had no library for."""
    return f"{reader.name}-library"


def versions() -> dict[str, int]:
    """The version of every name that can appear in `Part.readers`."""
    from importlib.util import find_spec

    libraries = {library for reader in READERS for library in reader.libraries.split()}
    installed = {library for library in libraries if find_spec(library)}
    found = {UNSUPPORTED: _UNSUPPORTED_VERSION}
    for reader in READERS:
        found[reader.name] = reader.version
        found[lacking_library(reader)] = 1 + len(installed.intersection(reader.libraries.split()))
    return found
