"""Lasting local full-text search over a person's documents. These names are the Python API."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"
__all__ = [
    "AddRequest",
    "CountRequest",
    "CreateRequest",
    "DeleteRequest",
    "ExportRequest",
    "FragmentsRequest",
    "InfoRequest",
    "ListRequest",
    "PassagesRequest",
    "QuotesRequest",
    "ReadRequest",
    "RemoveRequest",
    "SearchMcpError",
    "SearchRequest",
    "Service",
    "Settings",
    "UpdateRequest",
]
_OUTSIDE_REQUESTS = {"SearchMcpError": "errors", "Service": "service", "Settings": "settings"}

if TYPE_CHECKING:
    from searchmcp.errors import SearchMcpError
    from searchmcp.requests import (
        AddRequest,
        CountRequest,
        CreateRequest,
        DeleteRequest,
        ExportRequest,
        FragmentsRequest,
        InfoRequest,
        ListRequest,
        PassagesRequest,
        QuotesRequest,
        ReadRequest,
        RemoveRequest,
        SearchRequest,
        UpdateRequest,
    )
    from searchmcp.service import Service
    from searchmcp.settings import Settings
else:

    def __getattr__(name: str) -> type:
        # Each worker imports this package too, and has no use for the API.
        if name not in __all__:
            raise AttributeError(f"module 'searchmcp' has no attribute '{name}'")
        return getattr(import_module(f"searchmcp.{_OUTSIDE_REQUESTS.get(name, 'requests')}"), name)
