"""A fast tagger runs in numpy. These tests hold that to what its torch modules compute."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch

from goldspan.corpora import as_reviews
from goldspan.nets.arrays import shapes_of
from goldspan.rules.labeller import plain_rules
from goldspan.train.embeddings.vectors import PieceVectors
from goldspan.train.polarity.heads import polarity_shapes
from goldspan.train.polarity.model import PolarityModel
from goldspan.train.polarity.network import PolarityNetwork
from goldspan.train.polarity.record import Learned
from goldspan.train.settings import choose_settings
from goldspan.train.spans.features import Featurizer
from goldspan.train.spans.network import TaggerNetwork
from goldspan.train.spans.scoring import tagger_shapes
from goldspan.train.tagger.model import Tagger
from goldspan.train.weights import Weights
from goldspan.workflows.sources import load

TEXTS = ["The bed was awful but the staff were kind. Great view!", "Dull plot " * 70, "", "Ok"]
VARIANTS = {
    "fast": {},
    "student": {"features": "word,affix,char,case", "rules": None, "polarity_heads": 2},
    "plain": {"vectors": None, "dense": 7, "bidirectional": False, "crf": False, "units": 10},
    "no dropout": {"rules": None, "dropout": 0, "word_dropout": 0},
}


@pytest.fixture(scope="module")
def bundled():
    return load("reviews")


@pytest.mark.parametrize("variant", VARIANTS)
def test_numpy_and_torch_give_the_same_scores(bundled, variant, monkeypatch):
    settings = choose_settings(changes=VARIANTS[variant])
    vectors = settings.vectors and bundled.featurizer.vectors
    if variant == "student":
        vectors = PieceVectors([" b", "ed", " the"], vectors.values[:4])
    featurizer = Featurizer(settings, ["the", "bed", "plot"], vectors)
    votes = bundled.preprocessor.vote_width * bool(settings.rules)
    torch.manual_seed(0)
    spans, heads = TaggerNetwork(featurizer, 2, votes, None), PolarityNetwork(featurizer, None)
    assert tagger_shapes(featurizer, 2, votes) == shapes_of(spans.state_dict())
    assert polarity_shapes(featurizer) == shapes_of(heads.state_dict())
    for each in (*spans.parameters(), *heads.parameters()):
        torch.nn.init.normal_(each, std=0.2)

    tagger = Tagger(bundled.labels, bundled.preprocessor, featurizer, Weights(spans.eval()))
    polarity = PolarityModel(plain_rules(), Learned(links=True), Weights(heads.eval()))
    reviews = bundled.annotate(list(as_reviews(TEXTS)))[0]
    features, rule_output = tagger.featurize_with_spans(reviews)
    inputs = polarity.inputs(reviews, features, rule_output)

    def scores():
        states = np.empty((len(features.tokens), spans.lstm.width), np.float32)
        predicted = polarity.predict_proba(inputs, np.arange(len(inputs.table)))
        return [tagger.emissions(features, states), states, *predicted]

    in_numpy = scores()
    monkeypatch.setattr(Weights, "arrays", lambda self: None)
    for found, wanted in zip(in_numpy, scores(), strict=True):
        assert found.size
        np.testing.assert_allclose(found, wanted, atol=2e-5)


def test_the_polarity_network_follows_its_weights_to_another_device():
    """torch's `meta` device refuses to mix with the CPU's tensors, as CUDA does."""
    tagger = load("reviews")
    reviews = [tagger(TEXTS[0])]
    inputs = tagger.polarity.inputs(reviews, *tagger.featurize_with_spans(reviews))
    tagger.to("meta")
    assert tagger.weights.arrays() is None and tagger.max_workers == 1
    network, contexts = tagger.polarity.network.train(), inputs.contexts(20)
    (group,) = network.groups(contexts, np.arange(len(inputs.table)), 1000)
    scores = network(inputs, contexts, group, links=True)
    assert scores.link.numel() and all(each.is_meta for each in scores)


def test_a_loaded_tagger_can_be_handed_to_a_spawned_worker(bundled):
    assert pickle.loads(pickle.dumps(bundled))(TEXTS) == bundled(TEXTS)


def test_a_change_to_the_torch_module_counts():
    tagger = load("reviews")
    tagged = tagger(TEXTS[0])
    assert tagged.spans and tagger.network and tagger(TEXTS[0]) == tagged
    tagger.network.last.bias.data[0] += 100
    assert not tagger(TEXTS[0]).spans


def test_tagging_evaluating_and_saving_import_no_torch(tmp_path):
    schema = tmp_path / "schema.yaml"
    schema.write_text("categories:\n  comfort: the bed\n  service: the staff\n")
    script = f"""
import sys, goldspan
(review,) = goldspan.tag({TEXTS[:1]}, schema={str(schema)!r}, workers=1)
assert review.links and review.aspect_categories
assert goldspan.evaluate([review], "reviews").scores.micro.f1 == 1
goldspan.load("movie").save({str(tmp_path / "copy")!r})
assert goldspan.tag(["The plot is dull."], model={str(tmp_path / "copy")!r})[0].spans[0].polarity
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
