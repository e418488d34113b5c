"""CPU time a function: the built-in code model beside the two networks of the published one.

    python benchmarks/code_speed.py FOLDER...

The networks have the published sizes and random weights, and read each function's own length, up to 256 tokens.
"""

import random
import sys
import time
from collections.abc import Callable, Sequence

import torch
from transformers import CodeGenConfig, CodeGenForCausalLM, T5Config, T5EncoderModel

from inktrace import Engine
from inktrace.settings import Settings
from inktrace.units import Unit

CHARACTERS_A_TOKEN = 4
"""Generous to the networks: their tokenisers cut code finer than this."""


def milliseconds(work: Callable[[Sequence[Unit]], object], units: Sequence[Unit]) -> float:
    started = time.process_time()
    work(units)
    return 1000 * (time.process_time() - started) / len(units)


def main() -> None:
    report = Engine(Settings(only="code")).scan(sys.argv[1:])
    units = [finding.unit for _, finding in report.findings() if finding.score is not None]
    random.Random(0).shuffle(units)
    scorer = Engine(Settings()).scorer("code")

    torch.set_num_threads(1)
    codegen = CodeGenForCausalLM(CodeGenConfig(vocab_size=51200, n_embd=1024, n_layer=20, n_head=16, rotary_dim=32))
    codet5 = T5EncoderModel(T5Config(vocab_size=32100, d_model=768, d_ff=3072, num_layers=12, num_heads=12))

    @torch.inference_mode()
    def two_streams(chosen: Sequence[Unit]) -> None:
        for unit in chosen:
            tokens = torch.randint(30000, (1, min(256, len(unit.text) // CHARACTERS_A_TOKEN)))
            codegen.eval()(tokens)
            codet5.eval()(tokens)

    two_streams(units[:1])
    published = milliseconds(two_streams, units[:12])
    print(f"two streams: {published:.0f} ms")
    for name, taken in (
        ("built-in, in a batch", milliseconds(scorer.scores, units[500:5500])),
        ("built-in, one at a time", milliseconds(lambda chosen: [scorer.scores([u]) for u in chosen], units[:500])),
    ):
        print(f"{name}: {taken:.2f} ms, {published / taken:,.0f} times faster")


if __name__ == "__main__":
    main()
