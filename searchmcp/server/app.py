"""The tools on the SDK's low-level server, which leaves validation and error texts to us."""

import asyncio
import base64
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server import Server
from mcp.server.context import ServerRequestContext

from searchmcp import __version__
from searchmcp.errors import SearchMcpError, cause_of
from searchmcp.extract.failures import log_fault
from searchmcp.index.handle import Watcher
from searchmcp.model import Progress
from searchmcp.server.fitting import MAX_BYTES, budget_for, cut
from searchmcp.server.replies import reply_to
from searchmcp.service import Service
from searchmcp.tools import wording
from searchmcp.tools.arguments import input_schema, read_arguments
from searchmcp.tools.definitions import INSTRUCTIONS, TOOLS, Tool
from searchmcp.tools.prompts import FOLDER, PROMPTS, Prompt

# Calls that wait for a job hold a thread each, and must leave some for searches.
_THREADS = 64
_ERROR_BYTES = 7_000
_TOOLS = {tool.name: tool for tool in TOOLS}
_PROMPTS = {prompt.name: prompt for prompt in PROMPTS}
# Earlier versions of the protocol have no links, and their clients would refuse the whole reply.
_FIRST_VERSION_WITH_LINKS = "2025-06-18"
_MIME_TYPES = {
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".csv": "text/csv",
    ".html": "text/html",
}

Context = ServerRequestContext[Any]


def build_server(service: Service) -> Server[Any]:
    threads = ThreadPoolExecutor(_THREADS, "tool call")

    async def list_tools(context: Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_listed, TOOLS)))

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        tool = _TOOLS.get(params.name)
        if tool is None:
            message = f"There is no tool '{params.name[:100]}'. The tools are: {', '.join(_TOOLS)}."
            raise MCPError(types.INVALID_PARAMS, cut(message, _ERROR_BYTES))
        loop, cancelled = asyncio.get_running_loop(), threading.Event()
        watcher = Watcher(_ProgressSender(context, loop).send, cancelled)
        try:
            takes_links = context.protocol_version >= _FIRST_VERSION_WITH_LINKS
            return await loop.run_in_executor(
                threads, _call, service, tool, params.arguments or {}, watcher, takes_links
            )
        except asyncio.CancelledError:
            cancelled.set()
            raise

    return Server(
        "searchmcp",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=_list_prompts,
        on_get_prompt=_get_prompt,
    )


async def _list_prompts(context: Context, params: types.PaginatedRequestParams | None) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=list(map(_listed_prompt, PROMPTS)))


def _listed_prompt(prompt: Prompt) -> types.Prompt:
    arguments = [
        types.PromptArgument(name=name, description=description, required=required)
        for (name, description), required in ((prompt.argument, True), (FOLDER, False))
    ]
    return types.Prompt(name=prompt.name, title=prompt.title, description=prompt.description, arguments=arguments)


async def _get_prompt(context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    prompt = _PROMPTS.get(params.name)
    if prompt is None:
        raise MCPError(types.INVALID_PARAMS, f"There is no such prompt. The prompts are: {', '.join(_PROMPTS)}.")
    try:
        content = types.TextContent(text=prompt.text(params.arguments or {}).encode(errors="replace").decode())
    except SearchMcpError as error:
        raise MCPError(types.INVALID_PARAMS, str(error)) from None
    message = types.PromptMessage(role="user", content=content)
    return types.GetPromptResult(description=prompt.description, messages=[message])


def _listed(tool: Tool) -> types.Tool:
    annotations = types.ToolAnnotations(
        read_only_hint=tool.read_only,
        destructive_hint=tool.destructive,
        idempotent_hint=tool.idempotent,
        open_world_hint=False,
    )
    schema = input_schema(tool.request)
    return types.Tool(
        name=tool.name, title=tool.title, description=tool.description, input_schema=schema, annotations=annotations
    )


def _call(
    service: Service, tool: Tool, arguments: dict[str, Any], watcher: Watcher, takes_links: bool
) -> types.CallToolResult:
    subject = str(arguments.get(tool.subject) or ("default" if tool.subject == "indexName" else "."))
    try:
        values = read_arguments(tool.request, arguments)
        reply = reply_to(service, tool.request(**values) if tool.request else None, watcher, budget_for(values))
    except SearchMcpError as error:
        return _error(wording.failure(tool.action, subject, error))
    except OSError as error:
        return _error(wording.failure(tool.action, subject, f"{cause_of(error)}."))
    except Exception as error:
        log_fault(error)
        cause = f"an internal error ({type(error).__name__}). The server's log has the details."
        return _error(wording.failure(tool.action, subject, cause))
    content: list[types.ContentBlock] = [types.TextContent(text=cut(reply.text, MAX_BYTES))]
    if reply.image:
        data = base64.b64encode(reply.image.data).decode()
        content.append(types.ImageContent(data=data, mime_type=reply.image.mime_type))
    if reply.file and takes_links:
        file = Path(reply.file)
        content.append(types.ResourceLink(uri=file.as_uri(), name=file.name, mime_type=_MIME_TYPES[file.suffix]))
    return types.CallToolResult(content=content, is_error=False)


def _error(text: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=cut(text, _ERROR_BYTES))], is_error=True)


class _ProgressSender:
    """The protocol wants a number that only grows, while a job counts each of its passes from nought."""

    def __init__(self, context: Context, loop: asyncio.AbstractEventLoop) -> None:
        self._context = context
        self._loop = loop
        self._earlier = self._done = 0
        self._sent = -1

    def send(self, progress: Progress) -> None:
        if progress.done < self._done:
            self._earlier += self._done
        self._done = progress.done
        if self._earlier + progress.done > self._sent:
            self._sent = self._earlier + progress.done
            total = self._earlier + progress.total if progress.total else None
            report = self._context.session.report_progress(self._sent, total, wording.progress(progress))
            asyncio.run_coroutine_threadsafe(report, self._loop)
