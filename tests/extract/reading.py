"""Shorthand for the text of the parts that `driving` reads."""

from tests.extract.driving import parts as parts_by_path


def only_part(name, data):
    (part,) = parts_by_path(name, data).values()
    return part


def text_of(part):
    return "".join(block.text for block in part.blocks).strip()


def texts_by_path(name, data):
    return {path: text_of(part) for path, part in parts_by_path(name, data).items() if part.blocks}
