"""A plain MCP client over a real process's pipes. It shares no code with the SDK and hides nothing."""

import itertools
import json
import os
import queue
import subprocess
import sys
import threading

SEARCHMCP = (sys.executable, "-m", "searchmcp")


class ToolError(Exception):
    """A reply with isError."""


def clean_environment(**variables):
    """This process's environment without any setting of the server, plus `variables`.

    The export folder stays, since the tests set it to keep their files out of the developer's Downloads.
    """
    kept = {
        name: value
        for name, value in os.environ.items()
        if name == "SEARCHMCP_EXPORT_PATH" or not name.startswith(("SEARCHMCP_", "GROUPDOCS_"))
    }
    return kept | {name: str(value) for name, value in variables.items()}


class Client:
    def __init__(self, command, environment=None, cwd=None, protocol="2025-06-18"):
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, cwd=cwd
        )
        self.notifications = []
        # Lines on stdout that are not JSON-RPC.
        self.noise = []
        self._ids = itertools.count(1)
        self._replies = {}
        self._lock = threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        hello = {
            "protocolVersion": protocol,
            "capabilities": {},
            "clientInfo": {"name": "kit", "version": "1"},
        }
        self.greeting = self.request("initialize", hello)
        self.send({"method": "notifications/initialized"})

    @classmethod
    def serving(cls, documents, index_path=None, **variables):
        flags = ["--documents", documents] + (["--index-path", index_path] if index_path else [])
        return cls([*SEARCHMCP, "serve", *flags], clean_environment(**variables))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def send(self, message):
        with self._lock:
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self.process.stdin.flush()

    def start(self, method, params):
        """Send a request without waiting. Returns its id, for `finish`."""
        number = next(self._ids)
        self._replies[number] = queue.SimpleQueue()
        self.send({"id": number, "method": method, "params": params})
        return number

    def finish(self, number, timeout=900):
        reply = self._replies[number].get(timeout=timeout)
        del self._replies[number]
        if "result" not in reply:
            raise ConnectionError(reply.get("error", "the server closed its output"))
        return reply["result"]

    def request(self, method, params=None):
        return self.finish(self.start(method, params or {}))

    def text(self, tool, **arguments):
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        if result.get("isError"):
            raise ToolError(result["content"][0]["text"])
        return result["content"][0]["text"]

    def json(self, tool, **arguments):
        return json.loads(self.text(tool, **arguments))

    def search(self, query, **arguments):
        return self.json("search", query=query, **arguments)

    def close(self):
        try:
            self.process.stdin.close()
        except BrokenPipeError:
            self.process.kill()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()
            self._reader.join(5)
            self.process.stdout.close()

    def _read(self):
        for line in self.process.stdout:
            try:
                message = json.loads(line)
                assert message["jsonrpc"] == "2.0"
            except (ValueError, TypeError, KeyError, AssertionError):
                self.noise.append(line)
                continue
            if "method" in message:
                self.notifications.append(message)
            elif message.get("id") in self._replies:
                self._replies[message["id"]].put(message)
        for waiting in list(self._replies.values()):
            waiting.put({})
