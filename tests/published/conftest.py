"""Small checkpoints of the published architectures, with random weights, and a hub to serve them."""

import hashlib
import json
import os
import shutil
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from inktrace.cli.main import main
from inktrace.engine import Engine
from inktrace.settings import Settings

SENTENCES = [
    "The Committee met on 12 March 1,204 times, and it was the first time that the two sides had agreed on anything.",
    "We find that the price of the bond falls by 3.5 percent when the bank is not able to lend to the firms.",
    "It is not clear from the data whether the workers who moved were the ones with the most to gain — or to lose.",
    "This “simple” rule has been used in many of the towns along the river, but it does not hold for the large ones.",
    "They were told to wait for the results of the survey before they made a choice about the new school.",
    "In the second year the share of the families with a loan rose, and most of them were able to pay it back.",
    "Some of the ﬁrms in our sample did not report their sales, so we leave them out of the main table.",
]
PREDICT = """\
from pathlib import Path

from scale import PERCENT

print("loading")
Path({marker!r}).touch()


def predict(code):
    print("predicting")
    share = code.count("e") % 100 / 100
    return {{"prediction": "AI Generated" if share >= 0.475 else "Human Written", "ai_probability": share * PERCENT}}
"""


@pytest.fixture(scope="session", autouse=True)
def torch_extra():
    if not find_spec("torch"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the torch extra is not installed")


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    monkeypatch.setenv("INKTRACE_DEVICE", "cpu")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def prose():
    """Model-written English of a given length. Each `seed` gives another text."""

    def make(words, seed=0):
        order = hashlib.shake_128(bytes([seed % 256, seed // 256])).digest(words // 15 + 1)
        return " ".join(" ".join(SENTENCES[at % len(SENTENCES)] for at in order).split()[:words])

    return make


@pytest.fixture(scope="session")
def functions():
    """Python functions of very different lengths; the last is longer than any model reads."""
    line = "    total_{0} = measure(entries[{0}], scale={0}) + offset  # running sum\n"
    return [f"def add_{size}(entries, offset):\n" + "".join(map(line.format, range(size))) for size in (4, 5, 9, 60)]


@pytest.fixture(scope="session")
def build(tmp_path_factory, functions):
    """Saves a network of the given class beside a byte-level tokenizer."""
    import tokenizers
    import torch
    import transformers

    torch.set_num_threads(1)
    transformers.utils.logging.disable_progress_bar()
    learned = tokenizers.ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    learned.train_from_iterator(SENTENCES + functions, 500, 1, show_progress=False, special_tokens=special)
    small = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 48}
    shapes = {
        "Bert": small | {"pad_token_id": 1},
        "Roberta": small | {"max_position_embeddings": 514},
        "Qwen3": small | {"num_key_value_heads": 2, "head_dim": 8},
        "CodeGen": {"n_embd": 32, "n_layer": 2, "n_head": 4, "rotary_dim": 4, "bos_token_id": 0, "eos_token_id": 2},
        "T5": {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4, "pad_token_id": 1},
    }

    def make(family, head, padding_side="right", **config):
        folder = tmp_path_factory.mktemp(family.lower())
        torch.manual_seed(0)
        # Large weights, so that a misread token moves the score by far more than the tests allow.
        values = {"vocab_size": learned.get_vocab_size(), "initializer_range": 0.3, **shapes[family], **config}
        getattr(transformers, family + head)(getattr(transformers, f"{family}Config")(**values)).save_pretrained(folder)
        backend = tokenizers.Tokenizer.from_str(learned.to_str())
        if family not in ("Qwen3", "CodeGen"):
            backend.post_processor = tokenizers.processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=backend, bos_token="<s>", pad_token="<pad>", eos_token="</s>", padding_side=padding_side
        ).save_pretrained(folder)
        return folder

    return make


@pytest.fixture(scope="session")
def bert(build):
    return build("Bert", "ForSequenceClassification")


@pytest.fixture(scope="session")
def qwen(build):
    return build("Qwen3", "ForSequenceClassification", num_labels=4)


@pytest.fixture(scope="session")
def roberta(build):
    return build("Roberta", "ForSequenceClassification")


@pytest.fixture(scope="session")
def codegen(build):
    return build("CodeGen", "ForCausalLM")


@pytest.fixture(scope="session")
def t5(build):
    return build("T5", "ForConditionalGeneration")


@pytest.fixture
def copy_of(tmp_path):
    def copy(folder, **config):
        target = Path(shutil.copytree(folder, tmp_path / f"copy-{len(list(tmp_path.glob('copy-*')))}"))
        (target / "config.json").write_text(json.dumps(json.loads((target / "config.json").read_text()) | config))
        return target

    return copy


@pytest.fixture(scope="session")
def card_logits():
    """What a card's own loop computes: one text at a time, unpadded."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    def compute(source, texts, tokens, **options):
        tokenizer = AutoTokenizer.from_pretrained(source, **options)
        model = AutoModelForSequenceClassification.from_pretrained(source, dtype=torch.float32, **options).eval()
        encoded = (tokenizer(text, truncation=True, max_length=tokens, return_tensors="pt") for text in texts)
        with torch.no_grad():
            return torch.cat([model(**inputs).logits for inputs in encoded])

    return compute


@pytest.fixture(scope="session")
def pipeline(prose):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline, make_union

    both = make_union(TfidfVectorizer(ngram_range=(1, 2)), TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5)))
    texts = [prose(60, seed) for seed in range(20)]
    return make_pipeline(both, LogisticRegression(C=100)).fit(texts, ["bond" in text for text in texts])


@dataclass
class EconFiles:
    folder: Path

    @property
    def trust_id(self):
        return "sha256:" + hashlib.sha256((self.folder / "lr_v3.joblib").read_bytes()).hexdigest()

    def set_thresholds(self, points):
        table = {rate: {"lr_k2_min": lr, "nn_margin_k2_min": nn} for rate, (lr, nn) in points.items()}
        (self.folder / "thresholds.json").write_text(json.dumps(table))


@pytest.fixture
def econ(copy_of, roberta, pipeline):
    """A network, with the published layout's two files beside it."""
    import joblib

    files = EconFiles(copy_of(roberta))
    joblib.dump(pipeline, files.folder / "lr_v3.joblib")
    files.set_thresholds({"0.001": (0.335, 7.48), "0.005": (0.3, 6), "0.01": (0.2, 5)})
    return files


@pytest.fixture
def own_predict(tmp_path):
    """A checkpoint with a model.py, which makes the file `ran` beside its folder when it is imported."""
    folder = tmp_path / "own"
    folder.mkdir()
    (folder / "model.py").write_text(PREDICT.format(marker=str(tmp_path / "ran")))
    (folder / "scale.py").write_text("PERCENT = 100\n")
    return folder


@pytest.fixture
def engine_with(tmp_path):
    def make(trust=(), nn=None, **models):
        choices = {detector: str(choice) for detector, choice in models.items()}
        return Engine(Settings(tmp_path, models=choices, trust=trust, nn=nn))

    return make


@pytest.fixture
def command(capfd, repo):
    """Runs `inktrace` in this process, which has already paid for importing torch."""

    def run(*arguments):
        capfd.readouterr()
        return main(list(map(str, arguments))), *capfd.readouterr()

    return run


@dataclass
class Hub:
    url: str = ""
    models: dict = field(default_factory=dict)
    """Each id's folder."""
    commit: str = "a" * 40
    status: int = 200
    withheld: str = ""
    """A file that the hub lists but does not give."""
    requests: list = field(default_factory=list)

    def answer(self, path):
        name = "/".join(path.removeprefix("/api/models").split("/")[1:3])
        if self.status != 200 or name not in self.models:
            return 404 if self.status == 200 else self.status, b"{}"
        files = {file.name: file.read_bytes() for file in self.models[name].iterdir()}
        if "/resolve/" in path:
            file = path.rpartition("/")[2]
            return (403, b"{}") if file == self.withheld else (200, files[file])
        if "/tree/" in path:
            tree = [
                {"type": "file", "path": file, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
                for file, content in files.items()
            ]
            return 200, json.dumps(tree).encode()
        siblings = [{"rfilename": file} for file in files]
        return 200, json.dumps({"id": name, "sha": self.commit, "siblings": siblings}).encode()


@pytest.fixture
def hub(tmp_path):
    """A model hub on loopback. Its client reads the address once, so only new processes see it."""
    state = Hub()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            status, body = state.answer(urlsplit(self.path).path)
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", f'"{hashlib.sha1(body).hexdigest()}"')
            self.send_header("X-Repo-Commit", state.commit)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}"
        with pytest.MonkeyPatch.context() as patch:
            import huggingface_hub.constants  # noqa: F401  (so that this process keeps the real address)

            for name in ("HF_HUB_OFFLINE", "HF_HUB_CACHE", "HF_TOKEN"):
                patch.delenv(name, raising=False)
            patch.setenv("HF_ENDPOINT", state.url)
            patch.setenv("HF_HOME", str(tmp_path / "hub"))
            patch.setenv("NO_PROXY", "127.0.0.1")
            yield state
        server.shutdown()


@pytest.fixture(scope="session")
def always_ai(build):
    """A four-bucket classifier that scores every text between 0.5 and 1."""
    from safetensors.torch import load_file, save_file

    folder = build("Bert", "ForSequenceClassification", num_labels=4, max_position_embeddings=1024)
    weights = {name: tensor.clone() for name, tensor in load_file(folder / "model.safetensors").items()}
    weights["classifier.weight"] *= 0.3
    weights["classifier.bias"][3] = 3
    save_file(weights, folder / "model.safetensors")
    return folder
