"""The commands and their flags. Those that mirror a tool take its arguments from the same definition."""

import argparse
from collections.abc import Iterable
from typing import Any

from searchmcp import __version__
from searchmcp.tools.arguments import Argument, arguments_of
from searchmcp.tools.definitions import TOOLS, Tool

CLIENTS = ("claude-desktop", "claude-code", "cursor", "vscode", "codex")
# Required arguments whose words may be given without quotes, and those that are a list.
_WORDS, _LISTS = {"query": "QUERY", "text": "TEXT"}, {"queries": "QUERY", "quotes": "QUOTE"}
_ITEM_NAMES = {"exclude": "PATTERN", "paths": "PATH", "labels": "LABEL"}
_TYPES = {"string": str, "integer": int, "number": float}

# What each command does, and examples of it.
_COMMANDS = {
    "index": (
        "Index a file or folder, or everything",
        "index contracts --index legal",
        "index --exclude '*.log'",
    ),
    "update": ("Bring an index up to date with the disk", "update --index legal"),
    "remove": ("Take files or folders out of an index and erase their text", "remove contracts/drafts old.pdf"),
    "create": ("Create an empty index", "create --index legal --recreate"),
    "info": ("Show an index's state, and what is unread and why", "info --index legal"),
    "search": (
        "Find documents",
        "search '\"termination penalty\"'",
        "search 'renew NEAR/10 notice' --word-forms",
    ),
    "fragments": ("Quote the matching sentences", "fragments 'audit OR inspect' --path contracts/acme.pdf"),
    "passages": (
        "Rank passages for a question, keywords or a pasted clause",
        "passages 'Can the client end the agreement early? terminate notice'",
        "passages audit books records --per-document 1 --within 'filename: supply'",
    ),
    "count": (
        "Count many queries at once",
        """count '"Acme Corp"' Globex --group-by folder""",
        "count --from-file names.txt",
    ),
    "check-quotes": (
        "Check quotations against the documents",
        "check-quotes 'a termination penalty of three monthly fees'",
        "check-quotes --from-file quotations.txt --path contracts",
    ),
    "export": (
        "Write a table with a row for every document",
        "export 'governed NEAR/10 laws' --labels 'Governing law'",
        "export 'renews automatically each year' --ranked --format html --file-name renewals",
    ),
    "read": (
        "Print a document's stored text",
        "read acme.pdf --page 4",
        "read acme.pdf --as-image > page.png",
    ),
    "list": ("List documents and their status", "list --status unreadable"),
    "delete": ("Delete an index's file", "delete --index legal"),
    "backup": (
        "Copy an index to a new file, safely even while it is written",
        "backup legal.sqlite --index legal",
    ),
    "check": ("Check that an index's file is sound", "check --index legal"),
    "serve": ("Run the MCP server", "serve --documents ~/Documents", "serve --documents ~/Documents --http"),
    "config": (
        "Print or install the configuration for a client",
        "config claude-desktop --documents ~/Documents --install",
    ),
    "doctor": ("Say what is set up, what is wrong and how to mend it", "doctor --documents ~/Documents"),
    "completion": ("Print the script that completes commands in a shell", "completion bash >> ~/.bashrc"),
}


class _Parser(argparse.ArgumentParser):
    """Gives every `--documents` in one list.

    argparse lets a command's flag replace the same flag before the command, so the two have names of their own.
    """

    def parse_args(self, args: Iterable[str] | None = None, namespace: Any = None) -> Any:
        options = super().parse_args(None if args is None else list(args), namespace)
        given = vars(options)
        folders = [*given.pop("folders_before", ()), *given.pop("folders_after", ())]
        given["documents"] = folders or None
        return options


def build_parser(only: str | None = None) -> argparse.ArgumentParser:
    """With `only`, just that command gets its flags, which is quicker."""
    parser = _Parser(
        prog="searchmcp",
        description="Lasting local full-text search over your documents, for desktop agents and the terminal.",
        epilog=_examples("index", "search 'termination penalty'", "config cursor")
        + "\n\nexit status: 0 done, 1 no match, 2 error",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"searchmcp {__version__}")
    _add_settings(parser, None, "folders_before")
    parser.set_defaults(cluster=None)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    tools = {tool.command: tool for tool in TOOLS}
    for name, (summary, *examples) in _COMMANDS.items():
        if only in _COMMANDS and name != only:
            continue
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary}.",
            epilog=_examples(*examples),
            formatter_class=parser.formatter_class,
        )
        if name in tools:
            _add_tool(command, tools[name])
        else:
            _add_own(command, name)
        if name in ("index", "update"):
            command.add_argument("--cluster", metavar="ADDRESS", help="A Dask scheduler to send scanned pages to.")
        if name != "completion":
            _add_settings(command, argparse.SUPPRESS, "folders_after")
    return parser


def _examples(*lines: str) -> str:
    return "\n".join(["examples:", *(f"  searchmcp {line}" for line in lines)])


def _add_settings(parser: argparse.ArgumentParser, default: str | None, folders_name: str) -> None:
    group = parser.add_argument_group("settings")
    group.add_argument(
        "--documents",
        dest=folders_name,
        action="append",
        metavar="FOLDER",
        default=argparse.SUPPRESS,
        help="The documents folder. Give it again for each further folder.",
    )
    group.add_argument("--index-path", metavar="FOLDER", default=default, help="Where index files are kept.")
    group.add_argument("--export-path", metavar="FOLDER", default=default, help="Where exports are written.")
    group.add_argument("--workers", metavar="N", type=int, default=default, help="How many processes read files.")


def _add_tool(command: argparse.ArgumentParser, tool: Tool) -> None:
    for argument in arguments_of(tool.request):
        if argument.name in _WORDS and argument.required:
            command.add_argument(argument.field, metavar=_WORDS[argument.name], nargs="+", help=argument.description)
        elif argument.name in _LISTS:
            command.add_argument(argument.field, metavar=_LISTS[argument.name], nargs="*", help=argument.description)
            command.add_argument("--from-file", metavar="FILE", help="Read more of them, one a line. - is stdin.")
        elif argument.name == "documentPaths":
            command.add_argument(argument.field, metavar="PATH", nargs="+", help="An indexed file or folder.")
        elif argument.name == "documentPath" and not argument.required:
            continue
        elif argument.name in ("documentPath", "documentsPath"):
            count = None if argument.required else "?"
            command.add_argument(argument.field, metavar="PATH", nargs=count, help=argument.description)
        elif argument.name != "waitSeconds":
            _add_flag(command, argument)
    command.add_argument("--json", action="store_true", help="Print JSON, for a program.")


def _add_flag(command: argparse.ArgumentParser, argument: Argument) -> None:
    flag = "--" + argument.field.replace("_", "-")
    options: dict[str, Any] = {"dest": argument.field, "help": argument.description}
    if argument.name == "indexName":
        flag, options = "--index", options | {"metavar": "NAME", "required": argument.required}
    elif argument.kind == "boolean":
        options["action"] = argparse.BooleanOptionalAction if argument.default else "store_true"
    elif argument.kind == "array":
        options |= {"action": "append", "metavar": _ITEM_NAMES[argument.name]}
    elif argument.choices:
        options["choices"] = argument.choices
    else:
        options |= {"type": _TYPES[argument.kind], "metavar": "N" if argument.kind == "integer" else None}
    command.add_argument(flag, default=None, **options)


def _add_own(command: argparse.ArgumentParser, name: str) -> None:
    if name == "backup":
        command.add_argument("file", metavar="FILE", help="A file that does not exist yet.")
    if name in ("backup", "check"):
        command.add_argument("--index", dest="index_name", metavar="NAME", default="default", help="The index.")
        command.add_argument("--json", action="store_true", help="Print JSON, for a program.")
    elif name == "doctor":
        command.add_argument("--json", action="store_true", help="Print JSON, for a program.")
    elif name == "serve":
        command.add_argument("--http", action="store_true", help="Serve streamable HTTP in place of stdio.")
        command.add_argument("--host", default="127.0.0.1", help="With --http, the address to listen on.")
        command.add_argument("--port", type=int, default=8765, help="With --http, the port.")
        command.add_argument(
            "--allow-host",
            action="append",
            default=[],
            metavar="NAME",
            help="Another name that clients use for it.",
        )
    elif name == "config":
        command.add_argument("client", choices=CLIENTS, metavar="CLIENT", help=", ".join(CLIENTS))
        command.add_argument("--docker", action="store_true", help="Run the server in Docker.")
        command.add_argument("--install", action="store_true", help="Write it into the client's own file.")
    else:
        command.add_argument("shell", choices=("bash", "zsh", "fish", "powershell"))
