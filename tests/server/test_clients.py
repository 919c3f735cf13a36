"""Connecting: protocol versions and HTTP."""

import asyncio
import http.client
import json
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx2
import mcp
import psutil
import pytest
from kit.client import SEARCHMCP, Client, clean_environment
from kit.contracts import write_contracts
from mcp.client.streamable_http import streamable_http_client

from searchmcp.tools.definitions import TOOLS

TOKEN = "a-token-of-enough-length"


def test_the_oldest_handshake(library):
    library.write({"a.txt": "fee"})
    command = [*SEARCHMCP, "serve", "--documents", library.documents]
    with Client(command, clean_environment(), protocol="2024-11-05") as client:
        assert client.greeting["protocolVersion"] == "2024-11-05"
        client.text("add_to_index")
        assert client.search("fee")["documentsFound"] == 1


async def penalties(server, mode):
    async with mcp.Client(server, mode=mode) as client:
        assert len((await client.list_tools()).tools) == len(TOOLS)
        await client.call_tool("add_to_index")
        result = await client.call_tool("search", {"query": '"termination penalty"'})
        return json.loads(result.content[0].text)["documentsFound"]


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_the_sdks_client_over_stdio(library, mode):
    write_contracts(library.documents)
    arguments = [*SEARCHMCP[1:], "serve", "--documents", str(library.documents)]
    assert asyncio.run(penalties(mcp.StdioServerParameters(command=SEARCHMCP[0], args=arguments), mode)) == 2


@contextmanager
def listening(documents, *flags, **variables):
    command = [*SEARCHMCP, "serve", "--http", "--port", "0", "--documents", documents, *flags]
    with subprocess.Popen(command, env=clean_environment(**variables), stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server, (line.split()[-1] for line in server.stderr)
        finally:
            server.terminate()
            server.wait(20)


def status_of(url, **headers):
    hello = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    try:
        connection.request("POST", "/mcp", body, usual | headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_several_clients_share_one_server_over_http(library):
    async def ask(url, mode):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120) as web:
            return await penalties(streamable_http_client(url, http_client=web), mode)

    async def ask_together(url):
        return await asyncio.gather(ask(url, "legacy"), ask(url, "2026-07-28"))

    write_contracts(library.documents)
    with listening(library.documents, SEARCHMCP_HTTP_TOKEN=TOKEN) as (_, said):
        assert asyncio.run(ask_together(next(said))) == [2, 2]


def test_http_needs_the_token_and_a_known_host_and_origin(library):
    with listening(library.documents, "--allow-host", "nas.example") as (_, said):
        bearer, url = f"Bearer {next(said)}", next(said)
        assert urlsplit(url).hostname == "127.0.0.1"
        assert [status_of(url), status_of(url, Authorization=bearer[:-1])] == [401, 401]
        assert status_of(url, Authorization=bearer) == status_of(url, Authorization=bearer, Host="nas.example") == 200
        assert status_of(url, Authorization=bearer, Host="other.example") == 421
        assert status_of(url, Authorization=bearer, Origin="https://other.example") == 403


@pytest.mark.skipif(sys.platform == "win32", reason="a virtual environment's python.exe is only the server's parent")
def test_http_listens_on_loopback_alone(library):
    with listening(library.documents, SEARCHMCP_HTTP_TOKEN=TOKEN) as (server, said):
        next(said)
        assert {link.laddr.ip for link in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}


def test_a_short_token_and_a_taken_port_are_refused(library):
    with listening(library.documents, SEARCHMCP_HTTP_TOKEN="short") as (server, _):
        assert server.wait() == 2 and "at least 16 characters" in server.stderr.read()
    with listening(library.documents, SEARCHMCP_HTTP_TOKEN=TOKEN) as (_, said):
        port = str(urlsplit(next(said)).port)
        with listening(library.documents, "--port", port, SEARCHMCP_HTTP_TOKEN=TOKEN) as (second, _):
            assert second.wait() == 2 and "serve failed" in second.stderr.read()
