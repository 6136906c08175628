import pickle
import random

import pytest
import torch

from goldspan.nets.batching import make_batches
from goldspan.syntax import tokenize
from goldspan.train.embeddings import int8
from goldspan.train.embeddings.encoder import Encoder
from goldspan.train.embeddings.encoder_head import EncoderHead
from goldspan.train.settings import choose_settings
from goldspan.workflows.sources import load
from goldspan.workflows.tagging.training import train_tagger

from ...tiny_encoder import save_tiny_encoder

pytestmark = pytest.mark.skipif(
    not torch.backends.cpu.get_cpu_capability().startswith("AVX"), reason="needs AVX2"
)
WORDS = [f"w{number}" for number in range(50)]
SIZES = {"encoder_layers": 3, "window": 20, "polarity_layers": 1}


def open_encoder(folder, kind="Roberta", **settings):
    save_tiny_encoder(folder, kind, WORDS, 3, width=256, initializer_range=0.05, **settings)
    return Encoder(folder, choose_settings("best", changes=SIZES | {"tuned_layers": 1})).eval()


@torch.no_grad()
def read(encoder, batch_tokens=1000):
    chance = random.Random(0)
    tokens = tokenize([" ".join(chance.choices(WORDS, k=chance.randint(1, 12))) for _ in range(50)])
    states = torch.empty(len(tokens), encoder.width)
    for batch in make_batches(tokens.text_bounds[:-1], tokens.text_bounds[1:], batch_tokens):
        states[batch.positions[batch.mask]] = encoder(tokens, batch)[batch.mask]
    return states


def rounding_error(encoder):
    rounded = read(encoder)
    encoder.int8.enabled = False
    exact = read(encoder)
    encoder.int8.enabled = True
    return (rounded - exact).norm() / (exact - exact.mean(0)).norm()


@pytest.mark.parametrize("kind", ["Bert", "Camembert", "Roberta", "XLMRoberta"])
def test_states_are_near_those_of_transformers_despite_an_outlier_channel(kind, tmp_path):
    encoder = open_encoder(tmp_path, kind)
    encoder.model.embeddings.LayerNorm.bias[7] = 30
    assert 0 < rounding_error(encoder) < 0.03


@pytest.mark.parametrize(("kind", "settings"), [("MPNet", {}), ("Bert", {"hidden_act": "relu"})])
def test_other_layers_are_left_to_transformers(kind, settings, tmp_path):
    assert rounding_error(open_encoder(tmp_path, kind, **settings)) == 0


def test_a_torch_without_the_kernels_is_noticed(monkeypatch):
    assert int8.has_kernels.__wrapped__()
    monkeypatch.setattr(torch.ops, "onednn", object())
    assert not int8.has_kernels.__wrapped__()


def test_batches_threads_and_pickling_change_no_bit(tmp_path):
    encoder, threads = open_encoder(tmp_path), torch.get_num_threads()
    wanted = read(encoder)
    assert torch.equal(read(encoder, 1), wanted)
    torch.set_num_threads(3)
    try:
        assert torch.equal(read(pickle.loads(pickle.dumps(encoder))), wanted)
    finally:
        torch.set_num_threads(threads)


def test_the_copies_follow_training(tmp_path):
    encoder = open_encoder(tmp_path)
    before = read(encoder)
    for weight in encoder.tuned[0].parameters():
        weight.data *= 2
    assert not torch.allclose(read(encoder), before, atol=0.1)
    assert rounding_error(encoder) < 0.05


def test_a_head_and_its_trunk_read_a_sequence_once(tmp_path, monkeypatch):
    trunk = open_encoder(tmp_path)
    head = EncoderHead.copied(trunk, choose_settings("best", changes=SIZES), trunk).eval()
    wanted, run, firsts = read(trunk), int8.Int8Layers.run, []

    def noting(self, rows, numbers, lower=None):
        firsts.append(numbers.start)
        return run(self, rows, numbers, lower)

    monkeypatch.setattr(int8.Int8Layers, "run", noting)
    with head.sharing_activations(trunk):
        assert torch.equal(read(trunk), wanted) and torch.equal(read(head), wanted)
    assert firsts == [0, 2, 2] and not head.cache


def test_a_tagger_with_tuned_layers_loads_as_it_was_saved(judged, tmp_path):
    words = sorted({word.lower() for word in tokenize([each.text for each in judged]).words})
    source = save_tiny_encoder(tmp_path / "source", "Bert", words, 3, width=256)
    settings = SIZES | {"encoder": str(source), "features": "case", "rules": None, "vectors": None}
    settings |= {"tuned_layers": 1, "epochs": 2, "polarity_epochs": 1, "learning_rate": 0.02}
    tagger = train_tagger(
        judged[:30], tmp_path / "model", preset="best", settings=settings, device="cpu"
    )
    tagged = tagger(judged[30:40])
    assert tagger.network.encoder.int8.usable and any(each.spans for each in tagged)
    assert load(tmp_path / "model", device="cpu")(judged[30:40]) == tagged
