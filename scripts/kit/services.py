"""The service in this process, with no setting from outside and nothing done unasked."""

from contextlib import contextmanager
from tempfile import TemporaryDirectory

from searchmcp import AddRequest, Service, Settings


def service_on(documents, indexes, ocr="off"):
    settings = Settings.resolve(documents, indexes, environment={})
    return Service(settings._replace(auto_refresh=False, ocr_languages=ocr))


@contextmanager
def indexed(documents, ocr="off"):
    """A service with a fresh, temporary index of the folder."""
    with TemporaryDirectory() as indexes, service_on(documents, indexes, ocr) as service:
        service.add_to_index(AddRequest(wait_seconds=3600))
        yield service
