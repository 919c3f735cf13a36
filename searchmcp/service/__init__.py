"""One method a use case: a typed request in, a typed result out. This is the Python API."""

from searchmcp.service.browsing import Browsing
from searchmcp.service.exporting import Exporting
from searchmcp.service.managing import Managing


class Service(Managing, Browsing, Exporting):
    """Safe to share among threads. Close it, or use it in a `with`, to stop its background jobs."""
