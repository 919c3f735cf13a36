"""A request's fields as tool arguments: their schema, and reading what clients really send."""

import json
import math
from collections.abc import Mapping
from dataclasses import MISSING, fields
from typing import Any, NamedTuple

from searchmcp.errors import ArgumentError
from searchmcp.requests import Request, camel_case

_KINDS: dict[Any, str] = {
    **dict.fromkeys((str, str | None), "string"),
    **dict.fromkeys((int, int | None), "integer"),
    float: "number",
    bool: "boolean",
    tuple[str, ...]: "array",
}
_EXPECTED = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list of text",
}


class Argument(NamedTuple):
    name: str
    field: str
    kind: str
    required: bool
    default: Any
    description: str
    choices: tuple[str, ...]


def arguments_of(request: type[Request] | None) -> tuple[Argument, ...]:
    found = [
        Argument(
            name=camel_case(spec.name),
            field=spec.name,
            kind=_KINDS[spec.type],
            required=spec.default is MISSING,
            default=None if spec.default is MISSING else spec.default,
            description=spec.metadata["description"],
            choices=spec.metadata["choices"],
        )
        for spec in (fields(request) if request else ())
    ]
    return tuple(sorted(found, key=lambda argument: not argument.required))


def input_schema(request: type[Request] | None) -> dict[str, Any]:
    """Flat, with one type a property: several clients drop tools whose schema has `anyOf` or `$ref`."""
    properties: dict[str, Any] = {}
    for argument in arguments_of(request):
        schema = properties[argument.name] = {"type": argument.kind, "description": argument.description}
        if argument.kind == "array":
            schema["items"] = {"type": "string"}
        elif argument.default not in (None, ""):
            schema["default"] = argument.default
        if argument.choices:
            schema["enum"] = list(argument.choices)
    required = [argument.name for argument in arguments_of(request) if argument.required]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def read_arguments(request: type[Request] | None, sent: Mapping[str, Any]) -> dict[str, Any]:
    """The request's fields from a client's arguments."""
    known = {argument.name: argument for argument in arguments_of(request)}
    for name in sent.keys() - known.keys():
        raise ArgumentError(_unknown(name, list(known)))
    values = {}
    for name, argument in known.items():
        value = sent.get(name)
        if value is None and argument.required:
            raise ArgumentError(f"{name} is required.")
        # Models fill optional arguments with null or "" to mean that they leave them out.
        if value is not None and (value != "" or argument.required):
            values[argument.field] = _converted(argument, value)
    return values


def _unknown(name: str, names: list[str]) -> str:
    from difflib import get_close_matches

    by_lower_case = {known.lower(): known for known in names}
    close = get_close_matches(name[:100].lower().replace("_", ""), by_lower_case, n=1, cutoff=0.5)
    guess = f" Did you mean '{by_lower_case[close[0]]}'?" if close else ""
    return f"unknown argument '{name[:100]}'.{guess} This tool takes: {', '.join(names) or 'nothing'}."


def _converted(argument: Argument, value: Any) -> Any:
    """Some clients send numbers, booleans and lists as text, and others text such as 2026 as a number."""
    if isinstance(value, str) and argument.kind != "string":
        value = _from_text(value, argument.kind)
    is_number = type(value) is int or (type(value) is float and math.isfinite(value))
    match argument.kind:
        case "string" if isinstance(value, str) or is_number:
            return str(value)
        case "integer" if is_number and value == int(value):
            return int(value)
        case "number" if is_number:
            return value
        case "boolean" if isinstance(value, bool | int) and value in (0, 1):
            return bool(value)
        case "array" if isinstance(value, list) and all(type(item) in (str, int) for item in value):
            return tuple(map(str, value))
    raise ArgumentError(f"{argument.name} must be {_EXPECTED[argument.kind]}.")


def _from_text(text: str, kind: str) -> Any:
    try:
        value = json.loads(text if kind == "array" else text.lower())
    except (ValueError, RecursionError):
        value = text
    return [text] if kind == "array" and not isinstance(value, list) else value
