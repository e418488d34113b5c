"""The econ model's first scorer: logistic regression on TF-IDF word and character n-grams."""

import io
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import hstack
from sklearn.exceptions import InconsistentVersionWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from inktrace.errors import InktraceError
from inktrace.models.model import Floats

FORMAT = 1
_NGRAMS = {"word": (1, 2), "char_wb": (3, 5)}


@dataclass(frozen=True)
class Regression:
    vectorisers: Sequence[Any]
    """Their columns stand side by side. None where `classifier` is a pipeline that reads text."""
    classifier: Any

    @classmethod
    def fit(cls, texts: Sequence[str], labels: Sequence[int]) -> "Regression":
        vectorisers = [_vectoriser(analyzer, min_df=2, max_features=200_000) for analyzer in _NGRAMS]
        columns = hstack([vectoriser.fit_transform(texts) for vectoriser in vectorisers], format="csr")
        return cls(vectorisers, LogisticRegression(C=10, solver="liblinear", random_state=0).fit(columns, labels))

    @classmethod
    def from_pickle(cls, content: bytes) -> "Regression":
        """The card does not say how its parts are stored: a pipeline, or a dict or tuple of them."""
        import joblib

        with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
            stored = joblib.load(io.BytesIO(content))
        parts = (
            stored.values() if isinstance(stored, Mapping) else stored if type(stored) in (tuple, list) else [stored]
        )
        classifiers = [part for part in parts if hasattr(part, "predict_proba")]
        if len(classifiers) != 1 or len(classifiers[0].classes_) != 2:
            raise InktraceError("lr_v3.joblib does not hold one classifier with two labels")
        vectorisers = [part for part in parts if hasattr(part, "transform") and part is not classifiers[0]]
        words_first = sorted(vectorisers, key=lambda part: getattr(part, "analyzer", "word") != "word")
        return cls(words_first, classifiers[0])

    @classmethod
    def from_arrays(cls, content: bytes) -> "Regression":
        arrays = np.load(io.BytesIO(content), allow_pickle=False)
        if arrays["format"] != FORMAT:
            raise InktraceError(f"regression.npz has format {arrays['format']}; this inktrace reads {FORMAT}")
        vectorisers = []
        for analyzer in _NGRAMS:
            vectorisers.append(_vectoriser(analyzer, vocabulary=arrays[analyzer].tobytes().decode().split("\n")))
            vectorisers[-1].idf_ = arrays[f"{analyzer}_idf"]
        classifier = LogisticRegression()
        classifier.coef_, classifier.intercept_, classifier.classes_ = arrays["weights"], arrays["bias"], np.arange(2)
        return cls(vectorisers, classifier)

    def save(self, path: Path) -> None:
        """As plain arrays, so that a trained folder can be shared and loaded without trusting a pickle."""
        arrays = {"format": FORMAT, "weights": self.classifier.coef_, "bias": self.classifier.intercept_}
        for vectoriser in self.vectorisers:
            terms = "\n".join(vectoriser.get_feature_names_out()).encode()
            arrays |= {
                vectoriser.analyzer: np.frombuffer(terms, np.uint8),
                f"{vectoriser.analyzer}_idf": vectoriser.idf_,
            }
        np.savez_compressed(path, **arrays)

    def probabilities(self, texts: Sequence[str]) -> Floats:
        columns = [vectoriser.transform(texts) for vectoriser in self.vectorisers]
        inputs = hstack(columns, format="csr") if columns else list(texts)
        return np.asarray(self.classifier.predict_proba(inputs)[:, 1], np.float64)


def _vectoriser(analyzer: str, **options: Any) -> Any:
    return TfidfVectorizer(analyzer=analyzer, ngram_range=_NGRAMS[analyzer], sublinear_tf=True, **options)
