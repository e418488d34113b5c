import math

import numpy as np
import pytest

LN2 = math.log(2)


def test_token_features_on_a_distribution_worked_out_on_paper():
    import torch

    from inktrace.models.published.token_features import token_features

    # 1/2, 1/4, 1/8 and sixteen times 1/128. Surprisal is 1, 2, 3 or 7 bits: its mean is 1/2 + 2/4 + 3/8 + 7/8 = 9/4,
    # its mean square 1/2 + 4/4 + 9/8 + 49/8 = 35/4, and so its variance 35/4 - 81/16 = 59/16.
    steep = [1 / 2, 1 / 4, 1 / 8] + [1 / 128] * 16 + [1e-30] * 110
    # Twelve times 1/16, then thirty-two times 1/128: surprisal is 4 or 7, with mean 19/4 and variance 27/16.
    flat = [1 / 16] * 12 + [1 / 128] * 32 + [1e-30] * 85
    logits = torch.tensor([steep, flat, steep]).log() + 5
    features = token_features(logits, torch.tensor([1, 20, 0]), special=torch.tensor([0]))
    of_steep = [9 / 4 * LN2, 59 / 16 * LN2**2, 7 / 8 + 7 / 128, LN2]
    of_flat = [19 / 4 * LN2, 27 / 16 * LN2**2, 10 / 16, 0]
    expected = [
        [-2 * LN2, LN2, *of_steep, -1 / math.sqrt(59), 0, LN2, 0, 1, 0],
        [-7 * LN2, math.log(13), *of_flat, math.sqrt(3), 5 / 2 * LN2, math.log(26) / 2, 0, 0, 1],
        [-LN2, 0, *of_steep, -5 / math.sqrt(59), -5 / 2 * LN2, math.log(26) / 3, 1, 1, 0],
    ]
    np.testing.assert_allclose(features, expected, atol=1e-5)


def test_sequence_statistics_worked_out_on_paper():
    import torch

    from inktrace.models.published.token_features import sequence_statistics

    features = torch.ones(4, 12)
    features[:, 0] = torch.tensor([-1, -1, -1, -5])  # surprisal has mean 2; deviations -1, -1, -1, 3; variance 3
    features[:, 10] = torch.tensor([1, 0, 0, 0])
    root = math.sqrt(3)
    surprisal = [2, root, 6 / root**3, 21 / 9 - 3, -1 / 12, -2 / 12, (root - 2) / (root + 2)]
    constant = [1, 0, 0, 0, 0, 0, -1]
    np.testing.assert_allclose(sequence_statistics(features), surprisal + 3 * constant + [1, 1, 1 / 4, 1], atol=1e-5)
    assert sequence_statistics(features[:1]).isfinite().all()


@pytest.fixture(scope="module")
def streams(codegen, t5, functions):
    import torch

    from inktrace.models.published.checkpoint import Checkpoint, check_network
    from inktrace.models.published.two_streams import TwoStreams

    torch.manual_seed(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INKTRACE_DEVICE", "cpu")
        model = TwoStreams.untrained(*(check_network(Checkpoint(folder), ()) for folder in (codegen, t5)), 256)
    model.head.fit_scales(model.features(functions))
    return model


def reference_features(logits, tokens):
    rows, earlier, log_ranks = [], None, []
    for scores, token in zip(logits, tokens, strict=True):
        p = np.exp(scores) / np.exp(scores).sum()
        entropy, ordered = -(p * np.log(p)).sum(), np.sort(p)[::-1]
        variance = (p * np.log(p) ** 2).sum() - entropy**2
        rank = list(ordered).index(p[token]) + 1
        log_ranks.append(math.log(rank))
        shape = [entropy, variance, ordered[:10].sum(), math.log(ordered[0] / ordered[1])]
        z, change = (-math.log(p[token]) - entropy) / math.sqrt(variance), entropy - (earlier or entropy)
        flags = [token < 3, rank <= 10, 10 < rank <= 100]
        rows.append([math.log(p[token]), log_ranks[-1], *shape, z, change, np.mean(log_ranks), *flags])
        earlier = entropy
    return np.array(rows, np.float32)


def test_a_saved_model_scores_as_its_two_streams_computed_one_text_at_a_time(
    streams, codegen, t5, functions, engine_with, tmp_path
):
    import torch
    from transformers import AutoTokenizer, CodeGenForCausalLM, T5EncoderModel

    language_model, encoder = CodeGenForCausalLM.from_pretrained(codegen), T5EncoderModel.from_pretrained(t5)
    texts, expected = [*functions, functions[0] + "    </s>pass", functions[1] + "    return"], []
    with torch.no_grad():
        for text, ours in zip(texts, streams.features(texts), strict=True):
            ids, encoder_ids = (
                AutoTokenizer.from_pretrained(folder)(text, truncation=True, max_length=256, return_tensors="pt")
                for folder in (codegen, t5)
            )
            logits = language_model(ids.input_ids).logits[0, :-1].double().numpy()
            features = reference_features(logits, ids.input_ids[0, 1:].tolist())
            np.testing.assert_allclose(ours, features, atol=1e-4)
            pooled = encoder(encoder_ids.input_ids).last_hidden_state.mean(1)
            expected.append(streams.head([torch.tensor(features)], pooled).sigmoid().item())
    streams.save(tmp_path / "streams")
    together = engine_with(code="streams").score("code", texts, "python")
    engine = engine_with(code="streams")
    alone = [engine.score("code", [text], "python")[0] for text in texts]
    assert [score.value for score in together + alone] == pytest.approx(expected * 2, abs=1e-4)
    assert [score.flagged for score in together] == [value >= 0.475 for value in expected]
    assert max(expected) - min(expected) > 0.01


def test_the_head_is_1088_wide_and_ignores_padding(streams, functions):
    import torch

    dense = [layer for layer in streams.head.dense if isinstance(layer, torch.nn.Linear)]
    assert (len(dense), dense[0].in_features, dense[-1].out_features) == (3, 1088, 1)
    batched = streams.head(streams.features(functions), streams.encoder.pooled(streams.encoder.encode(functions)))
    np.testing.assert_allclose(batched.detach(), streams.margins(functions), atol=1e-4)
