"""The commands that work on an index. Each waits until its work is done."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from searchmcp import requests, results
from searchmcp.cli import terminal, views
from searchmcp.errors import ArgumentError
from searchmcp.index.handle import Watcher
from searchmcp.service import Service
from searchmcp.settings import Settings
from searchmcp.tools import payloads, review_payloads, wording
from searchmcp.tools.arguments import arguments_of
from searchmcp.tools.definitions import TOOLS
from searchmcp.tools.reading_text import document_text

_DONE, _NO_MATCH, _ERROR = 0, 1, 2
_UNTIL_DONE = 1e9


class Output(NamedTuple):
    payload: dict[str, Any]
    lines: Iterable[str]
    status: int = _DONE


def run_command(settings: Settings, options: argparse.Namespace) -> int:
    with Service(settings, short_lived=True) as service:
        output = _COMMANDS[options.command](service, options)
        if options.json:
            print(terminal.harmless_json(json.dumps(output.payload, ensure_ascii=False)))
        else:
            sys.stdout.writelines(f"{line}\n" for line in output.lines)
        # Closing finishes the work under way, which the answer should not wait for.
        sys.stdout.flush()
    return output.status


def _request(options: argparse.Namespace) -> Any:
    kind = next(tool.request for tool in TOOLS if tool.command == options.command)
    assert kind
    given: dict[str, Any] = vars(options) | {"wait_seconds": _UNTIL_DONE}
    for name in ("query", "text"):
        if isinstance(given.get(name), list):
            given[name] = " ".join(given[name])
    if given.get("from_file"):
        name = "quotes" if "quotes" in given else "queries"
        given[name] = [*given[name], *_lines_of(given["from_file"])]
    return kind(**{a.field: given[a.field] for a in arguments_of(kind) if given[a.field] is not None})


def _lines_of(file: str) -> list[str]:
    from searchmcp.extract.decode import decode

    try:
        data = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    except OSError as error:
        raise ArgumentError(f"'{file}' cannot be read: {error.strerror}.") from error
    return [line.strip() for line in decode(data).splitlines() if line.strip()]


def _said(text: str) -> list[str]:
    return [terminal.harmless(terminal.as_commands(text))]


def _index(service: Service, options: argparse.Namespace) -> Output:
    request = _request(options)
    with terminal.progress_bar() as show:
        if isinstance(request, requests.AddRequest):
            result = service.add_to_index(request, Watcher(show))
        else:
            result = service.update_index(request, Watcher(show))
    return Output(payloads.job(result), _said(wording.job(result)))


def _remove(service: Service, options: argparse.Namespace) -> Output:
    # The first path is also the one that a failure names.
    options.document_path, *options.document_paths = options.document_paths
    result = service.remove_from_index(_request(options))
    payload = {"index": result.index_name, "path": result.path, "paths": result.paths, "removed": result.removed}
    return Output(payload | {"documentCount": result.document_count}, _said(wording.removal(result)))


def _create(service: Service, options: argparse.Namespace) -> Output:
    result = service.create_index(_request(options))
    payload = {"index": result.index_name, "outcome": result.outcome, "documentCount": result.document_count}
    return Output(payload, _said(wording.creation(result, for_terminal=True)))


def _delete(service: Service, options: argparse.Namespace) -> Output:
    name = service.delete_index(_request(options))
    return Output({"index": name, "deleted": True}, _said(wording.deletion(name)))


def _info(service: Service, options: argparse.Namespace) -> Output:
    result = service.get_index_info(_request(options), whole_machine=True)
    payload = payloads.info(result) | {"machineIndexes": list(map(payloads.known_index, result.machine_indexes))}
    return Output(payload, views.info(result))


def _search(service: Service, options: argparse.Namespace) -> Output:
    quoting = options.command == "fragments"
    ask = service.get_text_fragments if quoting else service.search
    result = ask(_request(options), with_marks=terminal.has_colour())
    payload = payloads.search(result, all_fragments=quoting, compact=not quoting and bool(options.compact))
    return Output(payload, views.found(result, with_offsets=quoting), _DONE if result.documents_found else _NO_MATCH)


def _passages(service: Service, options: argparse.Namespace) -> Output:
    result = service.find_passages(_request(options), with_marks=terminal.has_colour())
    return Output(review_payloads.passages(result), views.passages(result), _DONE if result.passages else _NO_MATCH)


def _count(service: Service, options: argparse.Namespace) -> Output:
    result = service.count_matches(_request(options))
    status = _DONE if result.documents_with_any else _NO_MATCH
    has_failed = any(row.error for row in result.counts)
    return Output(review_payloads.counts(result), views.counts(result), _ERROR if has_failed else status)


def _check_quotes(service: Service, options: argparse.Namespace) -> Output:
    result = service.check_quotes(_request(options))
    all_exact = not result.has_more and all(quote.verdict == "exact" for quote in result.quotes)
    return Output(review_payloads.quotes(result), views.checked(result), _DONE if all_exact else _NO_MATCH)


def _export(service: Service, options: argparse.Namespace) -> Output:
    result = service.export_results(_request(options))
    return Output(review_payloads.export(result), views.export(result))


def _list(service: Service, options: argparse.Namespace) -> Output:
    result = service.list_documents(_request(options))
    return Output(payloads.listing(result), views.listing(result))


def _read(service: Service, options: argparse.Namespace) -> Output:
    if options.as_image and (options.json or sys.stdout.isatty()):
        raise ArgumentError("--as-image writes the image itself: send it to a file with >, and leave out --json.")
    result = service.read_document(_request(options))
    if isinstance(result, results.PageImage):
        sys.stdout.buffer.write(result.data)
        return Output({}, ())
    return Output(payloads.document_text(result), [terminal.harmless(document_text(result))])


def _backup(service: Service, options: argparse.Namespace) -> Output:
    file = service.backup(options.index_name, options.file)
    return Output({"index": options.index_name, "file": file}, _said(f"Index '{options.index_name}' copied to {file}."))


def _check(service: Service, options: argparse.Namespace) -> Output:
    problems = service.check(options.index_name)
    verdict = "is damaged. Restore a backup, or use `searchmcp create --recreate`." if problems else "is sound."
    text = "\n".join([f"Index '{options.index_name}' {verdict}", *(f"- {problem}" for problem in problems)])
    payload = {"index": options.index_name, "ok": not problems, "problems": problems}
    return Output(payload, _said(text), _ERROR if problems else _DONE)


_COMMANDS: dict[str, Callable[[Service, argparse.Namespace], Output]] = {
    "index": _index,
    "update": _index,
    "remove": _remove,
    "create": _create,
    "delete": _delete,
    "info": _info,
    "search": _search,
    "fragments": _search,
    "passages": _passages,
    "count": _count,
    "check-quotes": _check_quotes,
    "export": _export,
    "list": _list,
    "read": _read,
    "backup": _backup,
    "check": _check,
}
