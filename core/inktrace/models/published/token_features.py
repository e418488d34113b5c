"""The first stream of the code model: how predictable each token was to a language model."""

import torch
from torch import Tensor

FEATURES = (
    "log_probability",
    "log_rank",
    "entropy",
    "varentropy",
    "top_10_mass",
    "top_2_gap",
    "surprisal_z",
    "entropy_change",
    "mean_log_rank",
    "special",
    "rank_to_10",
    "rank_to_100",
)
STATISTICS = 32
_TINY = 1e-6
_ROWS_AT_ONCE = 16
"""Keeps the vocabulary-wide arrays inside a CPU's cache."""


def token_features(logits: Tensor, tokens: Tensor, special: Tensor) -> Tensor:
    """One row of `FEATURES` for each token. `logits[i]` is the model's prediction of `tokens[i]`."""
    chunks = zip(torch.split(logits, _ROWS_AT_ONCE), torch.split(tokens, _ROWS_AT_ONCE), strict=True)
    log_p, rank, entropy, varentropy, mass, gap = torch.cat([_of_distributions(*chunk) for chunk in chunks]).unbind(1)
    log_rank = rank.log()
    columns = (
        log_p,
        log_rank,
        entropy,
        varentropy,
        mass,
        gap,
        (-log_p - entropy) / (varentropy.sqrt() + _TINY),  # entropy and varentropy are surprisal's mean and variance
        entropy.diff(prepend=entropy[:1]),
        log_rank.cumsum(0) / torch.ones_like(log_rank).cumsum(0),
        torch.isin(tokens, special),
        rank <= 10,
        (rank > 10) & (rank <= 100),
    )
    return torch.stack([column.float() for column in columns], dim=1)


def _of_distributions(logits: Tensor, tokens: Tensor) -> Tensor:
    log_all = logits.float().log_softmax(1)
    probabilities = log_all.exp()
    log_p = log_all.gather(1, tokens[:, None])
    entropy = -torch.linalg.vecdot(probabilities, log_all)
    varentropy = torch.linalg.vecdot(probabilities, (log_all + entropy[:, None]).square_())
    top = log_all.topk(10).values
    rank = (log_all > log_p).sum(1) + 1.0
    return torch.stack([log_p[:, 0], rank, entropy, varentropy, top.exp().sum(1), top[:, 0] - top[:, 1]], dim=1)


def sequence_statistics(features: Tensor) -> Tensor:
    """Seven figures each for surprisal, log-rank, entropy and varentropy, then four means.

    The seven: mean, deviation, skewness, excess kurtosis, autocorrelation at lags 1 and 2, and burstiness.
    The four: top-10 mass, the gap between ranks 1 and 2, and the shares of ranks to 10 and from 11 to 100.
    """
    series = torch.cat([-features[:, :1], features[:, 1:4]], dim=1)
    mean, deviation = series.mean(0), series.std(0, correction=0)
    varies = deviation > 100 * _TINY
    z = torch.where(varies, (series - mean) / deviation.clamp(min=_TINY), 0)
    figures = (
        mean,
        deviation,
        z.pow(3).mean(0),
        torch.where(varies, z.pow(4).mean(0) - 3, 0),
        *((z[lag:] * z[:-lag]).sum(0) / len(z) for lag in (1, 2)),
        (deviation - mean) / (deviation + mean).clamp(min=_TINY),
    )
    return torch.cat([torch.stack(figures, dim=1).flatten(), features[:, [4, 5, 10, 11]].mean(0)])
