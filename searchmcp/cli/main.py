"""The `searchmcp` command. It loads only what the command given needs: the MCP SDK alone takes 0.6 s."""

import argparse
import gc
import logging
import os
import sys
from functools import partial
from typing import NoReturn

from searchmcp.cli import terminal
from searchmcp.cli.parser import build_parser
from searchmcp.errors import SearchMcpError, SettingsError, cause_of
from searchmcp.extract.failures import log_fault
from searchmcp.paths import contains
from searchmcp.settings import Settings
from searchmcp.tools import wording
from searchmcp.tools.definitions import TOOLS

_ERROR, _INTERRUPTED = 2, 130
_SHORTEST_TOKEN = 16


def main() -> NoReturn:
    # Importing makes many objects and no garbage.
    gc.set_threshold(50_000)
    # numpy would start a thread for each core, for algebra that we never do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    terminal.prepare()
    _log_to_stderr()
    if "_ARGCOMPLETE" in os.environ:
        import argcomplete

        argcomplete.autocomplete(build_parser())
    options = build_parser(sys.argv[1] if len(sys.argv) > 1 else None).parse_args()
    try:
        status = _run(options)
        sys.stdout.flush()
    except SearchMcpError as error:
        terminal.warn(_failure(options, error))
        status = _ERROR
    except KeyboardInterrupt:
        terminal.warn("Stopped. What was indexed is kept, and `searchmcp update` goes on from there.")
        status = _INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except OSError as error:
        terminal.warn(_failure(options, f"{cause_of(error)}."))
        status = _ERROR
    except Exception as error:
        # Python's own status for this is 1, which a script would take for "no match".
        log_fault(error)
        terminal.warn(_failure(options, f"an internal error ({type(error).__name__})."))
        status = _ERROR
    # Spares Python a last search for garbage among all that was imported.
    gc.freeze()
    sys.exit(status)


class _LogFormatter(logging.Formatter):
    """A record may name a file, and a file's name may hold codes that a terminal would obey."""

    def format(self, record: logging.LogRecord) -> str:
        return terminal.harmless(super().format(record))


def _log_to_stderr() -> None:
    """Stdout carries results or the protocol. Clients keep a server's stderr as its log."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_LogFormatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])


def _run(options: argparse.Namespace) -> int:
    if options.command == "completion":
        import argcomplete

        print(argcomplete.shellcode(["searchmcp"], shell=options.shell))
        return 0
    settings = _settings(options)
    if options.command == "config":
        from searchmcp.cli.config import configure

        configure(options.client, settings, in_docker=options.docker, install=options.install)
    elif options.command == "doctor":
        from searchmcp.cli.doctor import run_doctor

        return 0 if run_doctor(settings, as_json=options.json) else _ERROR
    elif options.command == "serve":
        _serve(settings, options)
    else:
        from searchmcp.cli.commands import run_command

        return run_command(settings, options)
    return 0


def _settings(options: argparse.Namespace) -> Settings:
    documents, *more_folders = options.documents or [None]
    resolve = partial(
        Settings.resolve,
        index_path=options.index_path,
        workers=options.workers,
        more_folders=more_folders,
        export_path=options.export_path,
        cluster=options.cluster,
    )
    # Clients start servers in the home folder or in /, which nobody means to have indexed.
    if options.command == "serve":
        return resolve(documents)
    if options.command != "config":
        return resolve(documents, default_documents=os.getcwd())
    # A client gets the current folder itself, and never an indexed one above it.
    settings = resolve(documents)
    if settings.documents:
        return settings
    here = os.path.realpath(os.getcwd())
    if options.install and contains(here, os.path.realpath(os.path.expanduser("~"))):
        raise SettingsError(f"that would give the client all of '{here}'. Name the folder to search with --documents.")
    return resolve(here)


def _serve(settings: Settings, options: argparse.Namespace) -> None:
    from searchmcp.service import Service

    if options.http:
        from searchmcp.server import http

        if not 0 <= options.port < 65536:
            raise SettingsError("--port must be from 0 to 65535.")
        http.serve(Service(settings), options.host, options.port, _token(), options.allow_host)
    else:
        from searchmcp.server import stdio

        stdio.serve(Service(settings))


def _token() -> str:
    """From the environment and never a flag, which other users could read in the list of processes."""
    import secrets

    token = os.environ.pop("SEARCHMCP_HTTP_TOKEN", "")
    if not token:
        token = secrets.token_urlsafe(32)
        terminal.warn(f"SEARCHMCP_HTTP_TOKEN is not set, so this run's token is: {token}")
    if len(token) < _SHORTEST_TOKEN:
        raise SettingsError(f"SEARCHMCP_HTTP_TOKEN must have at least {_SHORTEST_TOKEN} characters.")
    return token


def _failure(options: argparse.Namespace, cause: object) -> str:
    tool = next((tool for tool in TOOLS if tool.command == options.command), None)
    if tool is None:
        return f"searchmcp {options.command} failed: {terminal.as_commands(str(cause))}"
    values = vars(options)
    path = values.get("document_path") or values.get("documents_path") or "."
    subject = (options.index_name or "default") if tool.subject == "indexName" else path
    return wording.failure(tool.action, subject, terminal.as_commands(str(cause)))
