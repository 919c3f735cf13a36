"""A trial for `searchmcp doctor`: a real server, started as clients start it, searches files made for the purpose."""

import asyncio
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mcp
import mcp_types

from searchmcp.cli.config import SERVE

TYPED, SCANNED = "typed.pdf", "scanned.png"
_PHRASE = "termination penalty"
_SECONDS = 120


class TrialError(Exception):
    """The server did not start, or a tool failed."""


def files_found(ocr_languages: str) -> set[str]:
    """Those of TYPED and SCANNED in which the server finds the phrase that both show."""
    with TemporaryDirectory(prefix="searchmcp-doctor-", ignore_cleanup_errors=True) as temporary:
        documents = Path(temporary, "documents")
        flags = ["--documents", str(documents), "--index-path", str(Path(temporary, "index"))]
        server = mcp.StdioServerParameters(
            command=SERVE[0], args=[*SERVE[1:], *flags], env={"SEARCHMCP_OCR_LANGUAGES": ocr_languages}
        )
        try:
            _write_samples(documents)
            return asyncio.run(asyncio.wait_for(_index_and_search(server), _SECONDS))
        except Exception as error:
            raise TrialError(_first_cause(error)) from error


def _write_samples(folder: Path) -> None:
    import pymupdf

    folder.mkdir()
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=420, height=200)
        page.insert_text((30, 80), f"The tenant owes a {_PHRASE}\nif the lease is ended before its term.", fontsize=16)
        pdf.save(folder / TYPED)
        page.get_pixmap(dpi=150).save(folder / SCANNED)


async def _index_and_search(server: mcp.StdioServerParameters) -> set[str]:
    async with mcp.Client(server) as client:
        await _call(client, "add_to_index", {"waitSeconds": _SECONDS})
        reply = json.loads(await _call(client, "search", {"query": f'"{_PHRASE}"'}))
    return {document["filePath"] for document in reply["documents"]}


async def _call(client: mcp.Client, tool: str, arguments: dict[str, Any]) -> str:
    result = await client.call_tool(tool, arguments)
    text = "".join(block.text for block in result.content if isinstance(block, mcp_types.TextContent))
    if result.is_error:
        raise TrialError(text)
    return text


def _first_cause(error: BaseException) -> str:
    """The SDK wraps what went wrong in groups of exceptions."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return f"no answer in {_SECONDS} seconds" if isinstance(error, TimeoutError) else str(error) or repr(error)
