"""Loaded by every Python process that a test with the `faults` fixture starts. It acts in workers alone.

It logs each file that is opened, each document that is extracted and each page that OCR reads. It makes reading
go wrong for certain names, and holds up work while a test keeps its gate shut.
"""

import errno
import os
import sys
import time

_LOG = os.environ.get("FAULT_LOG", "")


def _log(event, name):
    with open(_LOG, "a", encoding="utf-8") as log:
        log.write(f"{event} {name}\n")


def _is_set(flag):
    return os.path.exists(f"{_LOG}.{flag}")


def _wait_at_gate(name, heartbeat):
    if "gated" in name and _is_set("gate"):
        _log("wait", name)
        while _is_set("gate"):
            heartbeat()
            time.sleep(0.02)


def _misbehave(name, documents):
    if "hangs" in name:
        time.sleep(3600)
    if "crashes" in name:
        os.abort()
    if "locked" in name and _is_set("lock"):
        raise OSError(errno.EIO, os.strerror(errno.EIO))
    if "buggy" in name and _is_set("bug"):
        raise AttributeError("the confidential words".upper())
    if "rewritten" in name and not os.path.exists(marker := os.path.join(documents, ".rewritten")):
        os.mkdir(marker)
        with open(os.path.join(documents, name), "w") as file:
            file.write("the second version")


def _watch_extraction():
    from searchmcp.extract import driver
    from searchmcp.indexing.passes.read_file import FileReader

    read, items_of, readers = FileReader.__call__, driver.items_of, []

    def logged_read(self, task):
        readers[:] = [self]
        _log("open", task.path)
        return read(self, task)

    def faulty_items(source, kind):
        _log("extract", source.name)
        _wait_at_gate(source.name, readers[0]._channel.heartbeat)
        _misbehave(source.name, readers[0]._config.folders.documents)
        return items_of(source, kind)

    FileReader.__call__, driver.items_of = logged_read, faulty_items


def _watch_ocr():
    from searchmcp.indexing.passes.read_page import PageReader

    read = PageReader.__call__

    def logged_read(self, task):
        if task.number > 1:
            _wait_at_gate(f"gated page of {task.path}", self._channel.heartbeat)
        _log("ocr", f"{task.path}/{task.inner_path}#{task.number}")
        return read(self, task)

    PageReader.__call__ = logged_read


def _watch_cluster():
    from searchmcp.extract import ocr

    read = ocr.read_picture

    def logged_read(picture, languages):
        _log("remote", os.getpid())
        _wait_at_gate("gated page", lambda: None)
        return read(picture, languages)

    ocr.read_picture = sys.modules[read.__module__].read_picture = logged_read


if any("searchmcp.indexing.workers.worker" in argument for argument in sys.orig_argv):
    # First, so that it keeps the driver's own `items_of`.
    _watch_ocr()
    _watch_extraction()
elif "dask" in sys.orig_argv and "worker" in sys.orig_argv:
    _watch_cluster()
