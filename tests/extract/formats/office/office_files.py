"""Builds office files for tests, and reads them back."""

import io
import struct
import zipfile

from PIL import Image

from searchmcp.extract.items import Member, Problem, Property
from searchmcp.extract.source import Source
from searchmcp.model import Block

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
CORE = """<coreProperties><title>Lease</title><creator>Ann Lee</creator><keywords>rent</keywords>
<revision>7</revision><created>2019-03-04T05:06:07Z</created></coreProperties>"""
CHART = f"""<chartSpace xmlns:a="{DRAWING}"><title><a:p><a:r><a:t>Peach sales</a:t></a:r></a:p></title>
<cat><pt><v>March</v></pt><pt><v>April</v></pt></cat></chartSpace>"""


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=6) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def links(*pairs):
    """A relationships part of (kind, target) pairs, with the ids r1, r2 and so on."""
    listed = "".join(
        f'<Relationship Id="r{number}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(pairs, 1)
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{listed}</Relationships>'


def ooxml(main, parts):
    types = """<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
    <Default Extension="xml" ContentType="application/xml"/></Types>"""
    root = links(("officeDocument", main), ("core-properties", "docProps/core.xml"))
    return zipped({"[Content_Types].xml": types, "_rels/.rels": root, "docProps/core.xml": CORE, **parts})


def picture(width, height):
    buffer = io.BytesIO()
    Image.new("1", (width, height), 1).save(buffer, "PNG")
    return buffer.getvalue()


def packager(name, content):
    """A file as Windows Packager wraps it."""
    body = b"\2\0%b\0C:\\%b\0\0\0\3\0\1\0\0\0\0" % (name, name) + struct.pack("<I", len(content)) + content
    return struct.pack("<I", len(body)) + body


class Reading:
    """All that a reader yields for some bytes."""

    def __init__(self, reader, data):
        self.items, self.members = [], {}
        for item in reader.read(Source("test", data, len(data))):
            self.items.append(item)
            if isinstance(item, Member):
                with item.open() as stream:
                    self.members[item.name] = stream.read()
        blocks = self.of(Block)
        self.flow = [(block.place, block.text.strip()) for block in blocks if not block.aside]
        self.asides = [(block.place, block.text.strip()) for block in blocks if block.aside]
        self.properties = [tuple(item) for item in self.of(Property)]
        self.problems = [item.reason for item in self.of(Problem)]
        self.rows = {
            (block.place, block.line + index): line
            for block in blocks
            if block.line
            for index, line in enumerate(block.text.split("\n"))
            if line
        }

    def of(self, kind):
        return [item for item in self.items if isinstance(item, kind)]
