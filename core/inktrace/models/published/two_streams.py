"""The code model's architecture: token features from a frozen language model, beside a trained encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from inktrace.models.published.checkpoint import ENCODER, HEAD_FILE, LANGUAGE_MODEL, Network
from inktrace.models.published.networks import Tokens, Transformer, load
from inktrace.models.published.token_features import FEATURES, STATISTICS, sequence_statistics, token_features

TOKEN_WIDTH, SEQUENCE_WIDTH, SEMANTIC_WIDTH = 256, 64, 768
_CHANNELS = TOKEN_WIDTH // 2
_DROPOUT = 0.1


class Standardise(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))

    def fit(self, rows: Tensor) -> None:
        self.mean.copy_(rows.mean(0))
        deviation = rows.std(0, correction=0)
        self.deviation.copy_(torch.where(deviation > 1e-3, deviation, 1))

    def forward(self, rows: Tensor) -> Tensor:
        return (rows - self.mean) / self.deviation


def _dense(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, outputs), nn.LayerNorm(outputs), nn.GELU(), nn.Dropout(_DROPOUT)]


class Head(nn.Module):
    """The card gives three widths, not how features reach them: here, by a pooled convolution and a dense layer."""

    def __init__(self, encoder_width: int) -> None:
        super().__init__()
        self.token_scale = Standardise(len(FEATURES))
        self.sequence_scale = Standardise(STATISTICS)
        self.convolution = nn.Conv1d(len(FEATURES), _CHANNELS, kernel_size=5, padding=2)
        self.sequence = nn.Sequential(*_dense(STATISTICS, SEQUENCE_WIDTH))
        same_width = encoder_width == SEMANTIC_WIDTH
        self.semantic = nn.Identity() if same_width else nn.Linear(encoder_width, SEMANTIC_WIDTH)
        joined = TOKEN_WIDTH + SEQUENCE_WIDTH + SEMANTIC_WIDTH
        self.dense = nn.Sequential(*_dense(joined, 512), *_dense(512, 128), nn.Linear(128, 1))

    def fit_scales(self, features: Sequence[Tensor]) -> None:
        self.token_scale.fit(torch.cat(list(features)))
        self.sequence_scale.fit(torch.stack([sequence_statistics(rows) for rows in features]))

    def forward(self, features: Sequence[Tensor], pooled: Tensor) -> Tensor:
        features = [rows.to(pooled.device) for rows in features]
        # Padding is zero after scaling, like the convolution's own, so a batch changes no text's result.
        tokens = pad_sequence([self.token_scale(rows) for rows in features], batch_first=True).transpose(1, 2)
        real = pad_sequence([torch.ones_like(rows[:, 0]) for rows in features], batch_first=True)[:, None]
        channels = nn.functional.gelu(self.convolution(tokens))
        parts = [
            (channels * real).sum(2) / real.sum(2),
            channels.masked_fill(real == 0, -torch.inf).amax(2),
            self.sequence(self.sequence_scale(torch.stack([sequence_statistics(rows) for rows in features]))),
            self.semantic(pooled),
        ]
        return Tensor.float(self.dense(torch.cat(parts, dim=1))[:, 0])


@dataclass(frozen=True)
class TwoStreams:
    language_model: Transformer
    encoder: Transformer
    head: Head

    @classmethod
    def untrained(cls, language_model: Network, encoder: Network, tokens: int) -> "TwoStreams":
        # T5's activations overflow in float16.
        semantic = load(encoder, "AutoModelForTextEncoding", tokens, half=False)
        head = Head(semantic.module.config.hidden_size).to(semantic.device)
        return cls(load(language_model, "AutoModelForCausalLM", tokens), semantic, head.eval())

    @classmethod
    def trained(cls, language_model: Network, encoder: Network, tokens: int, head: Path) -> "TwoStreams":
        model = cls.untrained(language_model, encoder, tokens)
        model.head.load_state_dict(load_file(head))
        return model

    def save(self, folder: Path) -> None:
        self.language_model.save(folder / LANGUAGE_MODEL)
        self.encoder.save(folder / ENCODER)
        save_file(self.head.state_dict(), folder / HEAD_FILE)

    def features(self, texts: Sequence[str]) -> list[Tensor]:
        """For every token but the first, which nothing predicts."""
        model = self.language_model
        special = torch.tensor(model.tokenizer.all_special_ids, dtype=torch.long, device=model.device)

        def compute(rows: Sequence[Tokens]) -> list[Tensor]:
            inputs = model.padded(rows)
            predictions = zip(model.module(**inputs).logits, inputs["input_ids"], map(len, rows), strict=True)
            return [token_features(logits[: size - 1], ids[1:size], special) for logits, ids, size in predictions]

        # A text of under two tokens is filled up, so that it has one row of features.
        return model.each([[*row, 0, 0][: max(len(row), 2)] for row in model.encode(texts)], compute)

    def margins(self, texts: Sequence[str]) -> Tensor:
        pooled = self.encoder.each(self.encoder.encode(texts), self.encoder.pooled)
        with torch.no_grad():
            rows = zip(self.features(texts), pooled, strict=True)
            return torch.cat([self.head([one], mean[None].to(self.encoder.device)).cpu() for one, mean in rows])
