"""Lasting local full-text search over a person's documents. These names are the Python API."""

from typing import TYPE_CHECKING

from searchmcp.errors import SearchMcpError
from searchmcp.requests import (
    AddRequest,
    CreateRequest,
    DeleteRequest,
    FragmentsRequest,
    InfoRequest,
    ListRequest,
    ReadRequest,
    RemoveRequest,
    SearchRequest,
    UpdateRequest,
)
from searchmcp.settings import Settings

__version__ = "0.1.0"
__all__ = [
    "AddRequest",
    "CreateRequest",
    "DeleteRequest",
    "FragmentsRequest",
    "InfoRequest",
    "ListRequest",
    "ReadRequest",
    "RemoveRequest",
    "SearchMcpError",
    "SearchRequest",
    "Service",
    "Settings",
    "UpdateRequest",
]

if TYPE_CHECKING:
    from searchmcp.service import Service
else:

    def __getattr__(name: str) -> type:
        # Workers import this package too, and have no use for the service and all below it.
        if name != "Service":
            raise AttributeError(f"module 'searchmcp' has no attribute '{name}'")
        from searchmcp.service import Service

        return Service
