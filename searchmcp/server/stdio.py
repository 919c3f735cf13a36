"""Serving one client on stdin and stdout."""

import asyncio

from mcp.server.stdio import stdio_server

from searchmcp.server.app import build_server
from searchmcp.server.lifetime import end_process, prepare_process
from searchmcp.service import Service


def serve(service: Service) -> None:
    async def run() -> None:
        server = build_server(service)
        # While it serves, the SDK points descriptor 1 at stderr, so nothing stray reaches the client.
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())
        end_process(service)

    prepare_process(service)
    asyncio.run(run())
