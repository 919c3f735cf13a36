"""Timing processes and calls, and printing the rows of the table."""

import json
import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple

from kit.client import clean_environment

# A child's peak memory starts from its parent's, so a small process of its own starts the command.
_LAUNCHER = """
import json, resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
seconds = time.perf_counter() - started
print(json.dumps([status, seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000]))
"""


class Cost(NamedTuple):
    seconds: float
    # Of the largest process.
    megabytes: float


def process(*command, **variables):
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    status, *cost = json.loads(subprocess.check_output(launch, env=clean_environment(**variables)))
    # 1 is searchmcp's status for no match.
    if status not in (0, 1) or (status and not str(command[0]).endswith("searchmcp")):
        raise subprocess.CalledProcessError(status, command)
    return Cost(*cost)


def in_turn(runs, **contenders):
    """Each contender's median cost. They take turns, so that a slow spell of the machine hits all alike."""
    rounds = [[measure() for measure in contenders.values()] for _ in range(runs)]
    medians = (Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True))
    return dict(zip(contenders, medians, strict=True))


def timed(call, *arguments, **keywords):
    """The seconds that a call takes, and its result."""
    started = time.perf_counter()
    result = call(*arguments, **keywords)
    return time.perf_counter() - started, result


def spelt(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def row(work, measured, against="", target="", met=None):
    verdict = "" if met is None else " (met)" if met else " (**missed**)"
    print(f"| {work} | {measured} | {against} | {target}{verdict} |", flush=True)


def faster(work, ours, peer, theirs, least):
    ratio = theirs / ours
    row(work, spelt(ours), f"{peer} {spelt(theirs)}: {ratio:.2f}× as fast", f"{least:g}×", ratio >= least)


def within(work, ours, yardstick, theirs, most):
    ratio = ours / theirs
    row(work, spelt(ours), f"{yardstick} {spelt(theirs)}: {ratio:.2f}× the time", f"within {most:g}×", ratio <= most)
