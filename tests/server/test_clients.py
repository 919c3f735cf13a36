"""Connecting: printed configurations, protocol versions and HTTP."""

import asyncio
import csv
import http.client
import json
import os
import subprocess
import tomllib
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx2
import mcp
import psutil
import pytest
from kit.client import SEARCHMCP, Client, clean_environment
from kit.contracts import tell_story, write_contracts
from mcp.client.streamable_http import streamable_http_client

from searchmcp.cli.parser import CLIENTS

TOKEN = "a-token-of-enough-length"


def configured(client, *flags, cwd, **variables):
    command = [*SEARCHMCP, "config", client, *flags]
    printed = subprocess.run(command, cwd=cwd, env=clean_environment(**variables), capture_output=True, check=True)
    assert b"Merge this into" in printed.stderr
    [servers] = (tomllib.loads if client == "codex" else json.loads)(printed.stdout.decode()).values()
    return servers["searchmcp"]


@pytest.mark.parametrize("client", CLIENTS)
def test_a_server_starts_from_each_printed_configuration(client, tmp_path):
    documents = tmp_path / "My Döcuments, 文件"
    documents.mkdir()
    (tmp_path / "searchmcp.py").write_text("raise SystemExit('imported from the current folder')")
    server = configured(client, cwd=documents, SEARCHMCP_OCR_LANGUAGES="off")
    assert os.path.isabs(server["command"]) and server["env"] == {"SEARCHMCP_OCR_LANGUAGES": "off"}
    environment = clean_environment(PATH="", **server["env"])
    tell_story(lambda: Client([server["command"], *server["args"]], environment, cwd=tmp_path), documents)


def test_the_docker_configuration_is_offline_and_cannot_write_documents(tmp_path):
    (documents := tmp_path / "a, b").mkdir()
    arguments = configured("cursor", "--docker", cwd=documents)["args"]
    mounts = list(csv.reader(arguments[at + 1] for at, flag in enumerate(arguments) if flag == "--mount"))
    assert mounts[0] == ["type=bind", f"source={documents}", "target=/data", "readonly"]
    assert "target=/index" in mounts[1] and "--name" not in arguments
    assert arguments[arguments.index("--network") + 1] == "none"
    if hasattr(os, "getuid"):
        assert arguments[arguments.index("--user") + 1] == f"{os.getuid()}:{os.getgid()}"


def test_the_oldest_handshake(library):
    library.write({"a.txt": "fee"})
    command = [*SEARCHMCP, "serve", "--documents", library.documents]
    with Client(command, clean_environment(), protocol="2024-11-05") as client:
        assert client.greeting["protocolVersion"] == "2024-11-05"
        client.text("add_to_index")
        assert client.search("fee")["documentsFound"] == 1


async def penalties(server, mode):
    async with mcp.Client(server, mode=mode) as client:
        assert len((await client.list_tools()).tools) == 11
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
        async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False) as web:
            return await penalties(streamable_http_client(url, http_client=web), mode)

    async def ask_together(url):
        return await asyncio.gather(ask(url, "legacy"), ask(url, "2026-07-28"))

    write_contracts(library.documents)
    with listening(library.documents, SEARCHMCP_HTTP_TOKEN=TOKEN) as (_, said):
        assert asyncio.run(ask_together(next(said))) == [2, 2]


def test_http_needs_the_token_and_a_known_host_and_origin(library):
    with listening(library.documents, "--allow-host", "nas.example") as (server, said):
        bearer, url = f"Bearer {next(said)}", next(said)
        assert {link.laddr.ip for link in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}
        assert [status_of(url), status_of(url, Authorization=bearer[:-1])] == [401, 401]
        assert status_of(url, Authorization=bearer) == status_of(url, Authorization=bearer, Host="nas.example") == 200
        assert status_of(url, Authorization=bearer, Host="other.example") == 421
        assert status_of(url, Authorization=bearer, Origin="https://other.example") == 403


def test_a_short_token_and_a_taken_port_are_refused(library):
    with listening(library.documents, SEARCHMCP_HTTP_TOKEN="short") as (server, _):
        assert server.wait() == 2 and "at least 16 characters" in server.stderr.read()
    with listening(library.documents, SEARCHMCP_HTTP_TOKEN=TOKEN) as (_, said):
        port = str(urlsplit(next(said)).port)
        with listening(library.documents, "--port", port, SEARCHMCP_HTTP_TOKEN=TOKEN) as (second, _):
            assert second.wait() == 2 and "serve failed" in second.stderr.read()
