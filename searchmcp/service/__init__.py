"""One method a use case: a typed request in, a typed result out. This is the Python API."""

from searchmcp.service.managing import Managing
from searchmcp.service.querying import Querying


class Service(Managing, Querying):
    """Safe to share among threads. Close it, or use it in a `with`, to stop its background jobs."""
