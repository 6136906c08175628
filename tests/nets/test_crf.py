from itertools import pairwise, product

import numpy as np
import pytest
import torch
from torchcrf import CRF

from goldspan.corpora.iob import decode_tags, tag_set
from goldspan.nets import decoding
from goldspan.nets.crf import ConstrainedCRF, Softmax

LABELS = ["A", "B"]
TAGS = tag_set(LABELS)
LENGTHS = torch.tensor([4, 1, 3])
GOLD = torch.tensor([[1, 2, 0, 3], [3, 0, 0, 0], [0, 3, 4, 0]]).T
MASK = torch.arange(4)[:, None] < LENGTHS
WEIGHTS = torch.tensor([1.0, 0.5, 2.0])


@pytest.fixture
def layer():
    torch.manual_seed(0)
    layer = ConstrainedCRF(len(LABELS))
    for parameter in layer.parameters():
        torch.nn.init.normal_(parameter)
    return layer


@pytest.fixture
def emissions():
    scores = torch.randn(4, 3, len(TAGS), generator=torch.Generator().manual_seed(1))
    return (2 * scores).requires_grad_()


def allowed_tags(partial):
    """With `partial`, the gold says nothing about label B."""
    allowed = torch.nn.functional.one_hot(GOLD, len(TAGS)).bool()
    if partial:
        allowed[GOLD == 0] = torch.tensor([True, False, False, True, True])
    return allowed


def is_legal(path):
    names = ["O", *(TAGS[tag] for tag in path)]
    return all(b[0] != "I" or a[2:] == b[2:] for a, b in pairwise(names))


def enumerate_paths(layer, scores):
    """Every legal path of one sequence and its probability, by the definition."""
    paths = list(product(range(len(TAGS)), repeat=len(scores)))
    crf = getattr(layer, "crf", None)
    paths = torch.tensor(list(filter(is_legal, paths)) if crf else paths)
    totals = scores[torch.arange(len(scores)), paths].sum(1)
    if crf:
        totals = totals + crf.transitions[paths[:, :-1], paths[:, 1:]].sum(1)
        totals = totals + crf.start_transitions[paths[:, 0]] + crf.end_transitions[paths[:, -1]]
    return paths, totals.softmax(0)


def assert_same_loss(found, wanted, inputs):
    torch.testing.assert_close(found, wanted, atol=1e-4, rtol=1e-5)
    for ours, theirs in zip(
        *(torch.autograd.grad(x, inputs) for x in (found, wanted)), strict=True
    ):
        torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


def plain_crf(layer):
    """pytorch-crf by itself, with the illegal moves written into its parameters."""
    plain = CRF(len(TAGS))
    plain.load_state_dict(layer.crf.state_dict())
    for before, after in product(range(len(TAGS)), repeat=2):
        if TAGS[after][0] == "I":
            plain.start_transitions.data[after] = -1e4
            if TAGS[before][2:] != TAGS[after][2:]:
                plain.transitions.data[before, after] = -1e4
    return plain


def decode_flat(layer, scores, bounds):
    return decoding.decode(scores, bounds, layer.crf_weights())


def decode(layer, emissions):
    flat = emissions.detach().transpose(0, 1)[MASK.T].numpy()
    return decode_flat(layer, flat, np.array([0, *LENGTHS.cumsum(0).tolist()]))


@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize("way", ["kernel", "softmax"])
def test_loss_and_gradients_match_enumeration(layer, emissions, partial, way):
    layer = Softmax(len(LABELS)) if way == "softmax" else layer
    allowed, wanted = allowed_tags(partial), 0
    for n, length in enumerate(LENGTHS):
        paths, chances = enumerate_paths(layer, emissions[:length, n])
        agree = allowed[torch.arange(length), n, paths].all(1)
        wanted = wanted - WEIGHTS[n] * chances[agree].sum().log()
    found = layer.loss(emissions, allowed, LENGTHS, WEIGHTS)
    assert_same_loss(found, wanted, [emissions, *layer.parameters()])


def test_loss_and_gradients_match_pytorch_crf(layer, emissions):
    plain = plain_crf(layer)
    wanted = -plain(emissions, GOLD, MASK)
    found = layer.loss(emissions, allowed_tags(False), LENGTHS, torch.ones(3))
    torch.testing.assert_close(found, wanted)
    ours = torch.autograd.grad(found, [emissions, *layer.parameters()])
    theirs = torch.autograd.grad(wanted, [emissions, *plain.parameters()])
    torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=1e-4)


def test_paths_and_marginals_match_pytorch_crf(layer, emissions):
    plain, decoded = plain_crf(layer), decode(layer, emissions)
    assert decoded.path.tolist() == [tag for path in plain.decode(emissions, MASK) for tag in path]
    # The likelihood's gradient is the gold less the marginals.
    (gradient,) = torch.autograd.grad(plain(emissions, GOLD, MASK), emissions)
    marginals = (allowed_tags(False).float() - gradient).transpose(0, 1)[MASK.T]
    np.testing.assert_allclose(decoded.marginals, marginals, atol=1e-5)


@pytest.mark.parametrize("constrained", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_decoding_matches_enumeration(layer, constrained, seed):
    layer = layer if constrained else Softmax(len(LABELS))
    scores = 1.5 * torch.randn(4, len(TAGS), generator=torch.Generator().manual_seed(seed))
    decoded = decode_flat(layer, scores.numpy(), np.array([0, 4]))
    paths, chances = (each.detach().numpy() for each in enumerate_paths(layer, scores))
    best = paths[chances.argmax()]
    assert decoded.path.tolist() == best.tolist()
    marginals = np.einsum("p,ptk->tk", chances, np.eye(len(TAGS))[paths])
    np.testing.assert_allclose(decoded.marginals, marginals, atol=1e-5)

    spans = [(first, stop, LABELS[label]) for first, stop, label in decoded.spans.tolist()]
    assert spans and spans == decode_tags(TAGS[tag] for tag in best)
    if constrained:
        holds = [[s in decode_tags(TAGS[tag] for tag in path) for path in paths] for s in spans]
        np.testing.assert_allclose(decoded.probabilities, np.array(holds) @ chances, atol=1e-5)


def test_no_illegal_path_however_the_emissions_pull(layer):
    scores = np.random.default_rng(0).normal(size=(600, len(TAGS))).astype(np.float32)
    scores[:, [2, 4]] += np.random.default_rng(1).choice([0, 300], (600, 2))
    decoded = decode_flat(layer, scores, np.arange(0, 601, 6))
    assert all(map(is_legal, decoded.path.reshape(-1, 6)))
    assert np.isfinite(decoded.probabilities).all()


def test_long_sequences_with_wild_scores_stay_finite(layer):
    emissions = (100 * torch.randn(3000, 1, len(TAGS))).requires_grad_()
    allowed = torch.zeros(3000, 1, len(TAGS), dtype=torch.bool)
    allowed[..., 0] = True
    loss = layer.loss(emissions, allowed, torch.tensor([3000]), torch.ones(1))
    loss.backward()
    assert loss.isfinite() and loss > 0 and emissions.grad.isfinite().all()


def test_nothing_to_decode(layer):
    assert decode_flat(layer, np.zeros((0, len(TAGS)), np.float32), np.array([0])).spans.shape == (
        0,
        3,
    )
