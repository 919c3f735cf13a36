"""Loaded by every Python process that a test with the `faults` fixture starts. It acts in workers alone.

It logs each file that is opened and each that is extracted, and makes reading go wrong for certain names.
"""

import errno
import os
import sys
import time


def _log(event, name):
    with open(os.environ["FAULT_LOG"], "a", encoding="utf-8") as log:
        log.write(f"{event} {name}\n")


def _misbehave(name, documents):
    if "hangs" in name:
        time.sleep(3600)
    if "crashes" in name:
        os.abort()
    if "slow" in name:
        time.sleep(0.05)
    if "locked" in name and os.path.exists(os.path.join(documents, ".lock")):
        raise OSError(errno.EIO, os.strerror(errno.EIO))
    if "rewritten" in name and not os.path.exists(marker := os.path.join(documents, ".rewritten")):
        os.mkdir(marker)
        with open(os.path.join(documents, name), "w") as file:
            file.write("the second version")


def _install():
    from searchmcp.indexing.reading import FileReader

    read, extract = FileReader.read, FileReader._extract

    def logged_read(self, task):
        _log("open", task.path)
        return read(self, task)

    def faulty_extract(self, source):
        _log("extract", source.name)
        _misbehave(source.name, self._briefing.documents)
        return extract(self, source)

    FileReader.read, FileReader._extract = logged_read, faulty_extract


if any("searchmcp.indexing.worker" in argument for argument in sys.orig_argv):
    _install()
