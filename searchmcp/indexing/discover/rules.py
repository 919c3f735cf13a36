"""Which paths an index's scope takes in."""

from collections.abc import Callable

from searchmcp.model import Scope
from searchmcp.paths import ancestors, is_under, pattern_matcher

# Takes a path, with a trailing slash if it is a folder.
Exclusion = Callable[[str], bool]


class ScopeRules:
    def __init__(self, scope: Scope) -> None:
        self._roots = set(scope.paths)
        self._removed = set(scope.removed)
        self._fits = pattern_matcher(scope.patterns) if scope.patterns else None
        self._exclusions: dict[str, Exclusion] = {}

    def includes(self, file: str, *, by_patterns: bool = True) -> bool:
        """The nearest indexed path above the file decides, unless a removal or a pattern comes between."""
        between: list[str] = []
        for step in ancestors(file):
            if step in self._roots:
                excluded = self.exclusion(step) if by_patterns else None
                return not (excluded and any(excluded(path if path == file else path + "/") for path in between))
            if step in self._removed:
                break
            between.append(step)
        return False

    def exclusion(self, root: str) -> Exclusion | None:
        """Patterns hold from the documents folder and from each indexed path, unless they would undo `root`."""
        fits = self._fits
        if fits is None:
            return None
        if root not in self._exclusions:
            bases = {"", *(base for base in self._roots if is_under(root, base))}
            starts = [len(base) + 1 if base else 0 for base in bases]
            starts = [start for start in starts if not root[start:] or not fits(root[start:] + "/")]
            self._exclusions[root] = lambda path: any(fits(path[start:]) for start in starts)
        return self._exclusions[root]
