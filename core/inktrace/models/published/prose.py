"""hc3 and editlens: sequence classifiers, decoded as on their cards."""

import math
from collections.abc import Sequence

from inktrace.errors import InktraceError
from inktrace.models.published.checkpoint import Checkpoint, check_network
from inktrace.models.published.decoding import bucket_margins, label_margins
from inktrace.models.published.model import PublishedModel, Scoring, load_classifier, require_two_labels

_ABOVE_HALF = math.nextafter(0, 1)


def open_hc3(checkpoint: Checkpoint, trust: Sequence[str]) -> PublishedModel:
    tokens, network = checkpoint.tokens("hc3"), check_network(checkpoint, trust)
    require_two_labels(network, "hc3")

    def load() -> Scoring:
        logits = load_classifier(network, tokens)
        return lambda texts: label_margins(logits(texts))

    return PublishedModel(checkpoint.name(), _ABOVE_HALF, load)


def open_editlens(checkpoint: Checkpoint, trust: Sequence[str]) -> PublishedModel:
    tokens, network = checkpoint.tokens("editlens"), check_network(checkpoint, trust)
    if network.labels < 2:
        raise InktraceError(f"{checkpoint} has 1 label; editlens needs 2 or more buckets, from human to AI")

    def load() -> Scoring:
        logits = load_classifier(network, tokens)
        return lambda texts: bucket_margins(logits([text.lower() for text in texts]))

    return PublishedModel(checkpoint.name(), _ABOVE_HALF, load)
