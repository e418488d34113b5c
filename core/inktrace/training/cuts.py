"""Turns out-of-fold scores into the rate tables."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from inktrace.detectors.measuring import UnitSet, measure_table, measure_tail
from inktrace.detectors.rates import UNIT_RATE, Tail, VerdictTable, samples_needed
from inktrace.training.scored import Mask, Scored
from inktrace.training.sets import SCOPES, sets_of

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
    tails = {}
    for name, mask in _strata(human).items():
        kind, _, language = name.partition("/")
        if language:
            own = mask & mined
            if (
                own.sum() >= samples_needed(UNIT_RATE)
                and len(np.unique(human["repository"][own])) >= _LEAST_REPOSITORIES
            ):
                tails[name] = _raised(
                    measure_tail(margins[own]), measure_tail(margins[mined & human.has("kind", kind)])
                )
        elif mask.sum() >= samples_needed(UNIT_RATE):
            # The rate has to hold in repositories and outside them. Standard input may be a commit message too.
            tails[name] = measure_tail(margins[mined if kind == "message" else mask & mined], margins[mask & ~mined])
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
        samples = list(map(UnitSet, sets["size"].tolist(), sets["second"].tolist()))
        # With too little data for the lowest rate, the table still serves the higher ones.
        for rate in (LOWEST_RATE, 0.005, 0.01):
            if table := measure_table(samples, rate):
                tables[family] = table
                break
    return tables
