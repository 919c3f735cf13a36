"""What `stat` tells of a file without opening it."""

import os
import sys

# macOS's SF_DATALESS; Windows's OFFLINE, RECALL_ON_OPEN and RECALL_ON_DATA_ACCESS.
_DATALESS_FLAG, _RECALL_ATTRIBUTES = 0x40000000, 0x1000 | 0x40000 | 0x400000
_HIDDEN_ATTRIBUTE, _JUNCTION_TAG = 0x2, 0xA0000003
# Linux has neither, and the scan need not ask for them there.
HAS_FLAGS = hasattr(os.stat_result, "st_flags") or hasattr(os.stat_result, "st_file_attributes")

if sys.platform == "win32":

    def stamp(status: os.stat_result) -> int:
        """A folder listing on Windows has neither inode nor change time."""
        return hash((status.st_size, status.st_mtime_ns))

else:

    def stamp(status: os.stat_result) -> int:
        """Changes with any edit. The change time gives away one whose modification time was put back."""
        return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def identity(status: os.stat_result) -> str:
    return f"{status.st_dev}:{status.st_ino}"


def is_placeholder(status: os.stat_result) -> bool:
    """Whether opening it would start a download."""
    flags, attributes = getattr(status, "st_flags", 0), getattr(status, "st_file_attributes", 0)
    return bool(flags & _DATALESS_FLAG or attributes & _RECALL_ATTRIBUTES)


def is_hidden(status: os.stat_result) -> bool:
    return bool(getattr(status, "st_file_attributes", 0) & _HIDDEN_ATTRIBUTE)


def is_junction(status: os.stat_result) -> bool:
    """A Windows link to a folder, which `lstat` shows as a folder."""
    return getattr(status, "st_reparse_tag", 0) == _JUNCTION_TAG
