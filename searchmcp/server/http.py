"""Serving several clients over streamable HTTP, behind a bearer token."""

import hmac
import socket
import sys

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from searchmcp.server.app import build_server
from searchmcp.server.lifetime import end_process, prepare_process
from searchmcp.service import Service

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


def serve(service: Service, host: str, port: int, token: str, other_names: list[str]) -> None:
    """`other_names` are what clients call this machine, besides loopback and `host`."""
    address = f"[{host}]" if ":" in host else host
    names = [form for name in (*_LOOPBACK, address, *other_names) for form in (name, f"{name}:*")]
    # A web page can make the browser call a local port, but it cannot choose Host or Origin.
    security = TransportSecuritySettings(
        allowed_hosts=names,
        allowed_origins=[f"{scheme}://{name}" for name in names for scheme in ("http", "https")],
    )
    app = build_server(service).streamable_http_app(transport_security=security)
    config = uvicorn.Config(_requiring(token, app), host, port, log_level="warning", timeout_graceful_shutdown=0)
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    print(f"Serving MCP at http://{address}:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
    prepare_process(service)
    uvicorn.Server(config).run([listener])
    end_process(service)


def _requiring(token: str, app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, sent = dict(scope.get("headers", ())).get(b"authorization", b"").partition(b" ")
        if scope["type"] == "lifespan" or (scheme.lower() == b"bearer" and hmac.compare_digest(sent, token.encode())):
            await app(scope, receive, send)
        else:
            refusal = PlainTextResponse("A bearer token is required.", 401, {"WWW-Authenticate": "Bearer"})
            await refusal(scope, receive, send)

    return guarded
