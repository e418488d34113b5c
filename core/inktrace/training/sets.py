"""Groups scored units as verdicts meet them: commits, ranges of commits, files, folders, trees and papers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from inktrace.training.scored import Scored

SCOPES = {
    "code": ("function", "block"),
    "editlens": ("paragraph",),
    "all": ("function", "block", "paragraph", "commit"),
    "econ": ("window",),
}
"""The kinds of unit that a verdict is made from."""
_RANGE_COMMITS = (10, 80)


def sets_of(units: Scored, scope: str) -> Scored:
    """A row for each set of two or more measured units: its `shape`, `size`, `family` and `second`-highest evidence.

    `two_flags` says whether two are flagged and `functions` counts them. Other columns are its strongest unit's.
    """
    units = units.where(
        ~np.isnan(units["evidence"]) & units.has("kind", *SCOPES[scope]) & (units["mined"] | (scope == "econ"))
    )
    if scope == "econ":
        return _sets(units, units["group"], "paper")
    commits, trees = units.where(~units.has("label", "tree")), units.where(units.has("label", "tree"))
    human = commits.where(commits.human)
    return Scored.join(
        [
            _sets(commits, commits["group"], "commit"),
            *(_sets(human, _ranges(human, length), "range") for length in _RANGE_COMMITS),
            *(
                _sets(trees, trees[key], shape)
                for shape, key in (("file", "path"), ("folder", "folder"), ("tree", "group"))
            ),
        ]
    )


def _ranges(units: Scored, length: int) -> NDArray[np.uint64]:
    """Cuts each repository's commits, in order of time, into runs of `length`."""
    _, first, commit_of = np.unique(units["group"], return_index=True, return_inverse=True)
    repositories = units["repository"][first]
    order = np.lexsort((units["time"][first], repositories))
    place = np.empty(len(first), np.uint64)
    place[order] = np.arange(len(first)) - np.searchsorted(repositories[order], repositories[order])
    return np.asarray((repositories + place // length)[commit_of])


def _sets(units: Scored, keys: NDArray[Any], shape: str) -> Scored:
    # Copies of one text share their evidence and count once, as they do in a scan.
    order = np.lexsort((-units["evidence"], keys))
    keys, evidence = keys[order], units["evidence"][order]
    _, starts, set_of, sizes = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)

    def total(values: NDArray[Any]) -> NDArray[np.intp]:
        return np.bincount(set_of, values, len(starts)).astype(np.intp)

    is_top = evidence == evidence[starts][set_of]
    copies = total(is_top)
    at_second = np.minimum(starts + copies, len(keys) - 1)
    has_second = copies < sizes
    family = np.full(len(starts), "mixed", "S8")
    for name in ("code", "editlens", "econ"):
        family[total(units.has("kind", *SCOPES[name])[order]) == sizes] = name
    sets = Scored({name: column[order[starts]] for name, column in units.columns.items()}).plus(
        shape=np.full(len(starts), shape, "S6"),
        size=sizes,
        second=np.where(has_second, evidence[at_second], 0),
        two_flags=has_second & units["flagged"][order][at_second],
        functions=total(units.has("kind", "function")[order]),
        family=family,
    )
    return sets.where(sizes > 1)
