"""The least that each job could cost, run as `python floors.py NAME [FOLDER]`."""

import os
import sys


def page_texts(path):
    import pymupdf
    from pymupdf import mupdf

    def text(page):
        words = mupdf.FzStextPage(page.this, mupdf.FzStextOptions())
        return mupdf.fz_buffer_extract(mupdf.fz_new_buffer_from_stext_page(words))

    with pymupdf.open(path) as pdf:
        return b"".join(map(text, pdf))


def files_in(folder):
    return [os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names]


def extract(folder):
    """Two processes take the text out of the PDFs, and do nothing with it."""
    from multiprocessing import get_context

    with get_context("spawn").Pool(2) as pool:
        pool.map(page_texts, sorted(files_in(folder), key=os.path.getsize, reverse=True), chunksize=1)


def fts5(folder):
    """One process reads the text files into a bare FTS5 table."""
    from pathlib import Path

    import apsw

    database = apsw.Connection("")
    database.execute("CREATE VIRTUAL TABLE t USING fts5 (text)")
    with database:
        database.executemany(
            "INSERT INTO t VALUES (?)", ((Path(path).read_text("utf-8"),) for path in files_in(folder))
        )


def stat(folder):
    for path in files_in(folder):
        os.stat(path)


def empty_server():
    import asyncio

    from mcp.server import Server
    from mcp.server.stdio import stdio_server
    from mcp_types import CallToolResult, TextContent

    async def call(context, params):
        return CallToolResult(content=[TextContent(text="{}")])

    async def run():
        server = Server("empty", on_call_tool=call)
        async with stdio_server() as streams:
            await server.run(*streams, server.create_initialization_options())

    asyncio.run(run())


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
