"""Shorthand for reading generated files through the driver."""

from searchmcp.extract.driver import extract
from searchmcp.extract.source import Source


def parts_by_path(name, data):
    """Every part by its inner path; the file's own is under ""."""
    return {part.inner_path: part for part in extract(Source(name, data, len(data)))}


def only_part(name, data):
    (part,) = parts_by_path(name, data).values()
    return part


def text_of(part):
    return "".join(block.text for block in part.blocks).strip()


def texts_by_path(name, data):
    return {path: text_of(part) for path, part in parts_by_path(name, data).items() if part.blocks}
