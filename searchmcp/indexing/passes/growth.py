"""Joins the lines that a log has gained to its stored text."""

import json

from searchmcp.indexing.passes.read_file import Growth
from searchmcp.indexing.segments import renumbered
from searchmcp.store import contents, stored_parts
from searchmcp.store.file_documents import FileDocuments
from searchmcp.store.writer import StoredFile, Writer


def append(writer: Writer, file: StoredFile, earlier: contents.Earlier, growth: Growth) -> None:
    """All in one commit, so that the checkpoint always says where the stored text ends."""
    [own] = contents.parts_of(writer.database, earlier.content)
    segments = renumbered(growth.segments, stored_parts.last_segment(writer.database, own.id))
    writer.add_segments(own.id, segments)
    writer.batch.reindex(own.id, own.tokens + sum(segment.tokens for segment in segments))
    writer.batch.add("size_part", growth.file.size, own.id)
    recipe, checkpoint = writer.recipe(earlier.versions), json.dumps(growth.checkpoint)
    writer.batch.add("content", earlier.content, growth.key, growth.file.size, recipe, checkpoint)
    documents = FileDocuments(writer, file)
    documents.put(own)
    documents.settle(growth.file, earlier.content, own)
    writer.counts["updated"] += 1
