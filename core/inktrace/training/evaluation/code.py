"""The tables of the `code` model card."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from inktrace.detectors.measuring import SIZE_BINS, Mask
from inktrace.detectors.rates import samples_needed
from inktrace.training.corpora import Workspace
from inktrace.training.evaluation.measures import Cell, Figure, Table, auroc, recall_at, share, size
from inktrace.training.evaluation.splits import RATES, Split
from inktrace.training.histories import mined_commits
from inktrace.training.labels import HUMAN_LABELS
from inktrace.training.manifest import HOLDOUT_FOLD, TEST_FOLDS, fold_of
from inktrace.training.scored import Scored, key_of

_DEFAULT_RATE = 0.005
_LEAST_FUNCTIONS = 100
"""For a repository to have a rate of its own."""
_COMMIT_LINES = 10
_LENGTHS = {"under 12 lines": (0, 12), "12 to 25 lines": (12, 26), "over 25 lines": (26, 10**9)}


def code_tables(folds: Sequence[Split], main: Sequence[Split], workspace: Workspace) -> Iterator[Table]:
    columns: tuple[str, ...] = (
        "Repositories",
        "AI",
        "Human",
        "AUROC",
        "AI flagged",
        "Human flagged",
        "AI flagged at exactly 1%",
    )
    yield Table("Functions", ("Fold", *columns), [(split.name, *_units(split.functions)) for split in folds])
    yield Table("Blocks of added lines", ("Fold", *columns), [(s.name, *_units(_blocks(s))) for s in main])
    columns = "AI", "Human", "AI flagged", "Human flagged", "AI flagged at exactly 0.5%"
    yield Table("Commits with two or more new functions", ("Fold", *columns), [(s.name, *_commits(s)) for s in folds])
    yield _all_commits(main, workspace)
    yield _breakdown("Functions by language", main, lambda rows: list(rows.each("language")))
    yield _breakdown("Functions by length and role", main, _lengths)
    yield _flagged("AI functions by agent", main, lambda rows: [pair for pair in rows.each("agent") if pair[0]])
    yield _flagged("Human functions", main, _humans)
    yield Table("Repositories and years", ("Measure", *(split.name for split in main)), _confounds(main))
    yield _breakdown("Puzzle benchmarks", main[-1:], lambda rows: list(rows.each("source")), _benchmarks)
    for scope, title in (("code", "code alone"), ("all", "code, docs and commit messages")):
        yield Table(
            f"Verdicts on human work: {title}", ("Fold", "Sets", "Number", *map(str, RATES)), _verdicts(main, scope)
        )


def _blocks(split: Split) -> Scored:
    return split.units["code"].where(split.units["code"].has("kind", "block"))


def _benchmarks(split: Split) -> Scored:
    return split.units["code"].where(~split.units["code"]["mined"])


def _units(rows: Scored) -> tuple[Cell, ...]:
    ai, human = rows.has("label", "ai"), rows.human
    return (
        len(np.unique(rows["repository"])),
        size(ai),
        size(human),
        auroc(rows, ai, human, interval=True),
        share(rows, ai, interval=True),
        share(rows, human, interval=True),
        recall_at(rows["margin"][ai], rows["margin"][human], 0.01),
    )


def _commits(split: Split) -> tuple[Cell, ...]:
    sets = split.verdicts("code", _DEFAULT_RATE)
    sets = sets.where(sets.has("shape", "commit") & (sets["functions"] > 1))
    ai, human = sets.has("label", "ai"), sets.human
    exactly = recall_at(sets["strength"][ai], sets["strength"][human], _DEFAULT_RATE)
    return size(ai), size(human), share(sets, ai, interval=True), share(sets, human, interval=True), exactly


def _all_commits(main: Sequence[Split], workspace: Workspace) -> Table:
    """Commits too small for a verdict count as not flagged."""
    rows: list[tuple[Cell, ...]] = []
    for split in main:
        folds = (HOLDOUT_FOLD,) if split is main[-1] else TEST_FOLDS
        commits = [
            (key_of(source.name, commit["commit"]), commit["label"] == "ai")
            for source in workspace.sources
            if fold_of(source.name) in folds
            for commit in mined_commits(source, workspace.corpus)
            if commit["code_lines"] >= _COMMIT_LINES and commit["label"] != "tree"
        ]
        keys, is_ai = np.array([key for key, _ in commits], np.uint64), np.array([ai for _, ai in commits], np.bool_)
        for scope, evidence in (("code", "code"), ("all", "code, docs and message")):
            sets = split.verdicts(scope, _DEFAULT_RATE)
            found = Scored({"flagged": np.isin(keys, sets["group"][sets["flagged"] & sets.has("shape", "commit")])})
            rows.append((split.name, evidence, size(is_ai), size(~is_ai), share(found, is_ai), share(found, ~is_ai)))
    return Table(
        "All commits that write 10+ lines of code",
        ("Fold", "Evidence", "AI", "Human", "AI flagged", "Human flagged"),
        rows,
    )


Groups = Callable[[Scored], list[tuple[str, Mask]]]


def _lengths(rows: Scored) -> list[tuple[str, Mask]]:
    lengths = [(name, (rows["lines"] >= low) & (rows["lines"] < high)) for name, (low, high) in _LENGTHS.items()]
    return [*lengths, ("tests", rows["test"]), ("other code", ~rows["test"])]


def _humans(rows: Scored) -> list[tuple[str, Mask]]:
    years = rows["time"].astype("datetime64[s]").astype("datetime64[Y]").astype(np.intp) + 1970
    old = rows.has("label", "human")
    return [
        *((label, rows.has("label", label)) for label in (*HUMAN_LABELS, "tree")),
        ("placebo and banned", rows.has("label", "placebo", "banned")),
        ("written before 2016", old & (years < 2016)),
        ("written 2016 to 2019", old & (years >= 2016) & (years < 2020)),
    ]


def _breakdown(
    title: str,
    main: Sequence[Split],
    groups: Groups,
    rows_of: Callable[[Split], Scored] = lambda split: split.functions,
) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for split in main:
        units = rows_of(split)
        for name, mask in groups(units):
            ai, human = mask & units.has("label", "ai"), mask & units.human
            rows.append(
                (
                    split.name,
                    name,
                    size(ai),
                    size(human),
                    auroc(units, ai, human),
                    share(units, ai),
                    share(units, human),
                )
            )
    return Table(title, ("Fold", "Group", "AI", "Human", "AUROC", "AI flagged", "Human flagged"), rows)


def _flagged(title: str, main: Sequence[Split], groups: Groups) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (split.name, name, size(mask), share(split.functions, mask, interval=True))
        for split in main
        for name, mask in groups(split.functions)
    ]
    return Table(title, ("Fold", "Group", "Functions", "Flagged"), rows)


def _confounds(main: Sequence[Split]) -> list[tuple[Cell, ...]]:
    names = (
        "Human functions flagged, 90th-percentile repository",
        "Human functions flagged, worst repository",
        "AI functions flagged, median repository",
        "AUROC within a repository, median",
        "AUROC against banned work alone",
    )
    return list(zip(names, *(_by_repository(split.functions) for split in main), strict=True))


def _by_repository(rows: Scored) -> list[Cell]:
    ai, human = rows.has("label", "ai"), rows.human
    wrong, found, within = [], [], []
    for repository in np.unique(rows["repository"]):
        own_ai, own_human = (mask & (rows["repository"] == repository) for mask in (ai, human))
        has_ai, has_human = size(own_ai) >= _LEAST_FUNCTIONS, size(own_human) >= _LEAST_FUNCTIONS
        wrong.append(share(rows, own_human) if has_human else None)
        found.append(share(rows, own_ai) if has_ai else None)
        within.append(auroc(rows, own_ai, own_human) if has_ai and has_human else None)
    modern = auroc(rows, ai, rows.has("label", "banned"))
    return [_quantile(wrong, 0.9), _quantile(wrong, 1), _quantile(found, 0.5), _quantile(within, 0.5), modern]


def _quantile(figures: Sequence[Figure | None], place: float) -> Figure | None:
    known = [figure for figure in figures if figure]
    return Figure(float(np.quantile([figure.value for figure in known], place)), known[0].is_share) if known else None


def _verdicts(main: Sequence[Split], scope: str) -> list[tuple[Cell, ...]]:
    """A rate is shown only where the sets are enough to measure it."""
    rows: list[tuple[Cell, ...]] = []
    for split in main:
        sets = split.sets[scope]
        ends = [*SIZE_BINS[1:], None]
        groups = [
            (
                f"{low} to {end - 1} units" if end else f"over {low - 1} units",
                (sets["size"] >= low) & (sets["size"] < (end or np.inf)),
            )
            for low, end in zip(SIZE_BINS, ends, strict=True)
        ]
        for name, mask in (*groups, *((f"each {shape}", mask) for shape, mask in sets.each("shape"))):
            human = mask & ~sets.has("label", "ai")
            shares = [
                share(split.verdicts(scope, rate), human, rate == _DEFAULT_RATE)
                if size(human) >= samples_needed(rate)
                else f"{size(human & sets[f'flagged {rate}'])} flagged"
                for rate in RATES
            ]
            rows.append((split.name, name, size(human), *shares))
    return rows
