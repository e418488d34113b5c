"""A model's files on this machine, and what can be learned from them without running anything."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from inktrace.errors import InktraceError
from inktrace.models.published.cards import CARDS
from inktrace.models.published.trust import require_trust

RECIPE_FILE = "inktrace.json"
RECIPE_FORMAT = 1
UNFINISHED_FILE = "progress/plan.json"
HEAD_FILE, LANGUAGE_MODEL, ENCODER = "head.safetensors", "language_model", "encoder"
"""The parts of a two-stream code model."""
NETWORK_FILES = ("*.json", "*.txt", "*.model", "*.safetensors")
PICKLED_WEIGHTS = "pytorch_model*.bin"

# transformers has hundreds of architectures, and some fetch further models or kernels that their config names.
_ARCHITECTURES = frozenset(
    {"bert", "roberta", "xlm-roberta", "distilbert", "deberta-v2", "electra", "mpnet", "modernbert"}
    | {"qwen2", "qwen3", "llama", "mistral", "gpt2", "gpt_neox", "codegen", "t5"}
)
_TOKENIZERS = re.compile(
    "TokenizersBackend|(?:PreTrained|Bert|Roberta|XLMRoberta|DistilBert|DebertaV2|Electra|MPNet"
    "|Qwen2|Llama|GPT2|GPTNeoX|CodeGen|T5)Tokenizer(?:Fast)?"
)
_NAMES_CODE = re.compile(r"^_|_implementation|^(?:auto_map|custom_pipelines|transformers_weights)$|kernel")
_MOST_LAYERS_OR_LABELS = 1000


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    revision: str | None = None
    """`owner/name@commit`, for one from the hub."""

    def __str__(self) -> str:
        return self.revision.partition("@")[0] if self.revision else str(self.folder)

    def has(self, name: str) -> bool:
        return (self.folder / name).is_file()

    def files(self, *patterns: str) -> list[Path]:
        return sorted({path for pattern in patterns for path in self.folder.glob(pattern) if path.is_file()})

    def name(self, digest: str | None = None) -> str:
        """Changes with any change to the weights."""
        if self.revision:
            return self.revision[: self.revision.index("@") + 13]
        return f"{self.folder.name}@{(digest or self.network_digest)[:12]}"

    @cached_property
    def network_digest(self) -> str:
        return digest_of(self.files(*NETWORK_FILES, PICKLED_WEIGHTS), self.folder)

    def read_json(self, name: str) -> dict[str, Any]:
        path = self.folder / name
        if not path.is_file():
            raise InktraceError(f"{self} has no {name}")
        try:
            content = json.loads(path.read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            raise InktraceError(f"{path} is damaged: {error}") from None
        if not isinstance(content, dict):
            raise InktraceError(f"{path} is damaged: not a JSON object")
        return content

    def tokens(self, detector: str) -> int:
        """Where the input is cut: as on the card, or as in the training run that made the folder."""
        if not self.has(RECIPE_FILE):
            return CARDS[detector].tokens
        run = self.read_json(RECIPE_FILE)
        if run.get("format") != RECIPE_FORMAT:
            raise InktraceError(f"{self} has format {run.get('format')!r}; this inktrace reads {RECIPE_FORMAT}")
        if run.get("detector") != detector:
            raise InktraceError(f"{self} was trained for {run.get('detector')!r}, not for {detector}")
        if not isinstance(tokens := run.get("tokens"), int) or tokens < 1:
            raise InktraceError(f"{self.folder / RECIPE_FILE} is damaged: no number of tokens")
        return tokens


def digest_of(files: Iterable[Path], folder: Path) -> str:
    """One hash of the files' names and contents."""
    digest = hashlib.sha256()
    for name, path in sorted((path.relative_to(folder).as_posix(), path) for path in files):
        try:
            with path.open("rb") as file:
                digest.update(f"{hashlib.file_digest(file, 'sha256').hexdigest()} {name!a}\n".encode())
        except OSError as error:
            raise InktraceError(f"cannot read {path}: {error.strerror}") from None
    return digest.hexdigest()


@dataclass(frozen=True)
class Network:
    """A checkpoint that is safe to hand to transformers."""

    checkpoint: Checkpoint
    config: dict[str, Any]
    """Without the keys that name code or other files."""
    pickled: bool

    @property
    def labels(self) -> int:
        return int(self.config.get("num_labels") or len(self.config.get("id2label") or "01"))


def check_network(checkpoint: Checkpoint, trust: Sequence[str]) -> Network:
    if checkpoint.has("adapter_config.json"):  # transformers would fetch the base model that it names
        raise InktraceError(f"{checkpoint} is an adapter; merge it into its base model and name that folder")
    config = {key: value for key, value in checkpoint.read_json("config.json").items() if not _NAMES_CODE.search(key)}
    if str(config.get("model_type")) not in _ARCHITECTURES:
        raise InktraceError(
            f"{checkpoint} is a {config.get('model_type')!r} network; inktrace runs {', '.join(sorted(_ARCHITECTURES))}"
        )
    if config.get("quantization_config"):
        raise InktraceError(f"{checkpoint} is quantised; inktrace needs its full-precision weights")
    for key, value in config.items():
        if re.search("layers?$|labels$", key) and isinstance(value, int) and value > _MOST_LAYERS_OR_LABELS:
            raise InktraceError(f"{checkpoint} is damaged: {key!r} is {value}")
    _check_tokenizer(checkpoint, config)
    pickled = not checkpoint.files("model.safetensors", "model.safetensors.index.json")
    if pickled and not checkpoint.files(PICKLED_WEIGHTS):
        raise InktraceError(f"{checkpoint} has no weights (model.safetensors)")
    _check_shards(checkpoint, PICKLED_WEIGHTS if pickled else "*.safetensors")
    if pickled:
        trust_id = checkpoint.revision or f"sha256:{checkpoint.network_digest}"
        require_trust(f"the weights of {checkpoint} are a pickle", trust_id, trust)
    return Network(checkpoint, config, pickled)


def is_remote(path: str) -> bool:
    """A URL or a network path. On Windows, merely looking at the latter sends the user's credentials to its host."""
    return bool(re.match(r"[\\/]{2}|[\\/]\?\?|\w{2,}://", path))


def _check_tokenizer(checkpoint: Checkpoint, config: Mapping[str, Any]) -> None:
    if not checkpoint.files("tokenizer.json", "vocab.*", "*.model"):  # transformers would make up an empty one
        raise InktraceError(f"{checkpoint} has no tokenizer files")
    own = checkpoint.read_json("tokenizer_config.json") if checkpoint.has("tokenizer_config.json") else {}
    for key, value in (*config.items(), *own.items()):
        # transformers would take any of its classes for a tokenizer, and have it load the folder unchecked.
        unknown = key == "tokenizer_class" and value and not _TOKENIZERS.fullmatch(str(value))
        if unknown or (key.endswith(("_file", "vocab", "merges")) and is_remote(str(value))):
            raise InktraceError(f"{checkpoint} has a tokenizer that inktrace does not run ({key!r} is {value!r})")


def _check_shards(checkpoint: Checkpoint, pattern: str) -> None:
    """An index can name any path, and transformers unpickles whatever is not called .safetensors."""
    index = "pytorch_model.bin.index.json" if pattern == PICKLED_WEIGHTS else "model.safetensors.index.json"
    if checkpoint.has(index):
        shards = checkpoint.read_json(index).get("weight_map")
        present = [path.name for path in checkpoint.files(pattern)]
        for shard in shards.values() if isinstance(shards, dict) else [None]:
            if shard not in present:
                raise InktraceError(f"{checkpoint}: {index} names {shard!r}, which is not a {pattern} file there")
