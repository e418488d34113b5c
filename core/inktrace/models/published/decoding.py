"""Each card's handling of the text that goes in and the numbers that come out."""

import re
import unicodedata

import numpy as np
from numpy.typing import ArrayLike

from inktrace.models.model import Floats

_PLAIN = str.maketrans("‘’“”–—−", "''\"\"---")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_NEAREST = 1e-15


def econ_text(text: str) -> str:
    """NFKC, plain quotes and dashes, `0` for each number, and single spaces."""
    return " ".join(_NUMBER.sub("0", unicodedata.normalize("NFKC", text).translate(_PLAIN)).split())


def log_odds(probabilities: ArrayLike) -> Floats:
    finite = np.clip(np.asarray(probabilities, np.float64), _NEAREST, 1 - _NEAREST)
    return np.asarray(np.log(finite) - np.log1p(-finite))


def label_margins(logits: Floats) -> Floats:
    """AI minus human."""
    return logits[:, 1] - logits[:, 0]


def bucket_margins(logits: Floats) -> Floats:
    """The log-odds of `sum(p_i * i) / (buckets - 1)`."""
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return log_odds(weights @ np.linspace(0, 1, logits.shape[1]) / weights.sum(axis=1))
