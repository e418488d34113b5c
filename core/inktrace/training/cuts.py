"""Turns out-of-fold scores into the rate tables."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from inktrace.detectors.measuring import Mask, UnitSet, measure_table, measure_tail
from inktrace.detectors.rates import UNIT_RATE, Tail, VerdictTable, samples_needed
from inktrace.training.scored import Scored
from inktrace.training.sets import SCOPES, sets_of
from inktrace.training.sites import SITE_PAPERS, WHOLE_PDFS

LOWEST_RATE = 0.001
_LEAST_REPOSITORIES = 5
"""Fewer measure those projects, not the language."""


def _strata(scored: Scored) -> dict[str, Mask]:
    return {
        f"{kind}/{language}" if language else kind: mask
        for kind, of_kind in scored.each("kind")
        for language, of_language in scored.each("language")
        if (mask := of_kind & of_language).any()
    }


def unit_tails(scored: Scored) -> dict[str, Tail]:
    """One detector's tail for each stratum that has enough human work."""
    human = scored.where(scored.human)
    mined, margins = human["mined"], human["margin"]
    recent = human.has("label", "placebo", "banned")  # newer styles score higher, and users' work is newer still
    tails = {}
    for name, mask in _strata(human).items():
        kind, _, language = name.partition("/")
        if language:
            own, overall = mask & mined, mined & human.has("kind", kind)
            if (
                own.sum() >= samples_needed(UNIT_RATE)
                and len(np.unique(human["repository"][own])) >= _LEAST_REPOSITORIES
            ):
                tails[name] = _raised(*(measure_tail(margins[rows], recent[rows]) for rows in (own, overall)))
        elif mask.sum() >= samples_needed(UNIT_RATE):
            own = mask | mined if kind == "message" else mask  # standard input may be a commit message too
            tails[name] = measure_tail(margins[own], mined[own], ~mined[own], recent[own])
    return tails


def _raised(own: Tail, overall: Tail) -> Tail:
    """A low cut from a few repositories fails on the next one, so it moves half way up to that of all languages."""
    values = [
        round(max(value, (value + other) / 2), 5) for value, other in zip(own.values, overall.values, strict=False)
    ]
    return replace(own, values=values)


def judged(scored: Scored, tails: Mapping[str, Tail]) -> Scored:
    """Adds `evidence` (NaN where no rate is measured) and `flagged`."""
    evidence, flagged = np.full(len(scored), np.nan), np.zeros(len(scored), np.bool_)
    for name, mask in _strata(scored).items():
        if tail := tails.get(name):
            evidence[mask] = list(map(tail.evidence_of, scored["margin"][mask].tolist()))
            flagged[mask] = scored["margin"][mask] >= tail.value_at(UNIT_RATE)
    return scored.plus(evidence=evidence, flagged=flagged)


def verdict_tables(units: Scored) -> dict[str, VerdictTable]:
    """`units` are every detector's, judged."""
    tables = {}
    for scope in SCOPES:
        family = "mixed" if scope == "all" else scope
        sets = sets_of(units, scope)
        sets = sets.where(sets.has("family", family) & (sets.human | sets.has("label", "tree")))
        # Most human papers came as text that others extracted. Those read here from PDFs score higher.
        columns = (
            sets["size"],
            sets["second"],
            sets["repository"] * sets["mined"],
            sets.has("source", SITE_PAPERS, WHOLE_PDFS),
        )
        samples = list(map(UnitSet, *(column.tolist() for column in columns)))
        # With too little data for the lowest rate, the table still serves the higher ones.
        for rate in (LOWEST_RATE, 0.005, 0.01):
            if table := measure_table(samples, rate):
                tables[family] = table
                break
    return tables
