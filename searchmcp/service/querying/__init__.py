"""The use cases that answer from an index."""

from searchmcp.service.querying.browsing import Browsing
from searchmcp.service.querying.exporting import Exporting


class Querying(Browsing, Exporting):
    pass
