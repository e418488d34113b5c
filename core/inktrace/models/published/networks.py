"""Loads a checked network with transformers, and feeds it texts in batches."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from inktrace.errors import InktraceError
from inktrace.models.published.checkpoint import Network
from inktrace.models.published.devices import place
from inktrace.models.published.failures import explained

Tokens = Sequence[int]
CLASSIFIER = "AutoModelForSequenceClassification"

# A CPU is at full speed on about a thousand tokens; larger batches only spill out of its cache.
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384, "mps": 4096}
_PADDING_TOKENS = {"cpu": 12, "cuda": 2048, "mps": 256}
"""The padding that one more text may add to a batch: about what a call of its own would cost."""


@dataclass(frozen=True)
class Transformer:
    module: Any
    tokenizer: Any
    tokens: int
    """Where a text is cut."""

    @property
    def device(self) -> torch.device:
        return torch.device(self.module.device)

    def encode(self, texts: Sequence[str]) -> list[Tokens]:
        valid = [text.encode(errors="replace").decode() for text in texts]  # a lone surrogate stops the tokenizer
        return list(self.tokenizer(valid, truncation=True, max_length=self.tokens)["input_ids"]) if texts else []

    def padded(self, rows: Sequence[Tokens]) -> dict[str, Tensor]:
        """Padded on the right whatever the tokenizer prefers, so that every token keeps the position it has alone."""
        ids = [torch.tensor(row, dtype=torch.long) for row in rows]
        filler = getattr(self.module.config, "pad_token_id", None) or 0
        return {
            "input_ids": pad_sequence(ids, batch_first=True, padding_value=filler).to(self.device),
            "attention_mask": pad_sequence([torch.ones_like(row) for row in ids], batch_first=True).to(self.device),
        }

    def logits(self, rows: Sequence[Tokens]) -> Tensor:
        """A classifier's output."""
        config = self.module.config
        if getattr(config, "pad_token_id", None) is not None:
            return Tensor.float(self.module(**self.padded(rows)).logits)
        # A decoder reads its last token that is not padding, so lend it a padding token that ends no text.
        config.pad_token_id = min(set(range(len(rows) + 1)) - {row[-1] for row in rows})
        try:
            return self.logits(rows)
        finally:
            config.pad_token_id = None

    def pooled(self, rows: Sequence[Tokens]) -> Tensor:
        """The mean of an encoder's hidden states."""
        inputs = self.padded(rows)
        mask = inputs["attention_mask"].unsqueeze(-1)
        return Tensor.float(self.module(**inputs).last_hidden_state * mask).sum(1) / mask.sum(1)

    def each(
        self, rows: Sequence[Tokens], compute: Callable[[Sequence[Tokens]], Tensor | list[Tensor]]
    ) -> list[Tensor]:
        """What `compute` gives for each row, in the order given."""
        results: dict[int, Tensor] = {}
        with torch.inference_mode():
            for batch in batches([len(row) for row in rows], self.device.type):
                results.update(zip(batch, (row.cpu() for row in compute([rows[at] for at in batch])), strict=True))
        return [results[at] for at in range(len(rows))]

    def classify(self, texts: Sequence[str]) -> Tensor:
        return torch.stack(self.each(self.encode(texts), self.logits))

    def embed(self, texts: Sequence[str]) -> Tensor:
        return torch.nn.functional.normalize(torch.stack(self.each(self.encode(texts), self.pooled)))

    def save(self, folder: Any) -> None:
        with _quiet():
            self.module.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)


def batches(lengths: Sequence[int], device: str) -> Iterator[list[int]]:
    """Positions of texts of about one length, longest first, so that a lack of memory shows at once."""
    batch: list[int] = []
    for at in sorted(range(len(lengths)), key=lambda at: -lengths[at]):
        if batch:
            longest = lengths[batch[0]]
            if longest * (len(batch) + 1) > _BATCH_TOKENS[device] or longest - lengths[at] > _PADDING_TOKENS[device]:
                yield batch
                batch = []
        batch.append(at)
    if batch:
        yield batch


def load(
    network: Network, kind: str, tokens: int, new_labels: int | None = None, half: bool = True, **options: Any
) -> Transformer:
    """`kind` is a transformers Auto class. `new_labels` puts an untrained head on a backbone, to train it."""
    checkpoint = network.checkpoint
    local = {"local_files_only": True, "trust_remote_code": False}
    with explained(f"cannot load {checkpoint}"), _quiet():
        auto = getattr(transformers, kind)
        config = transformers.AutoConfig.for_model(**network.config)
        config.use_cache = False
        if new_labels:
            config.num_labels = new_labels
        stored = config.dtype if half else None
        with torch.device("meta"):
            parameters = auto.from_config(config, trust_remote_code=False).num_parameters()
        device, dtype = place(str(checkpoint), parameters, stored)
        tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint.folder, config=config, **local)
        module, report = auto.from_pretrained(
            checkpoint.folder,
            config=config,
            use_safetensors=not network.pickled,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
            dtype=dtype,
            device_map=None if device == "cpu" else device,
            **local,
            **options,
        )
    # transformers fills what the files lack with random numbers, and would go on to score with them.
    absent = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
    if new_labels:
        absent = {key for key in absent if key.startswith(module.base_model_prefix) and "pooler" not in key}
    elif kind != CLASSIFIER:
        absent = {key for key in absent if "pooler" not in key}
    if absent:
        raise InktraceError(f"{checkpoint} has no trained weights for {min(absent)} in the shape that its config gives")
    return Transformer(module.eval(), tokenizer, min(tokens, _positions(config) or tokens))


def _positions(config: Any) -> int | None:
    """The longest input that the network can take. RoBERTa and its kin count their positions from 2."""
    positions = getattr(config, "max_position_embeddings", None)
    return positions and positions - 2 * (config.model_type in ("roberta", "xlm-roberta", "mpnet"))


@contextmanager
def _quiet() -> Iterator[None]:
    logging = transformers.utils.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity(logging.CRITICAL)
    logging.disable_progress_bar()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
