import copy

import pytest
import torch
from torch import nn

from goldspan.nets import checkpoint as checkpoints
from goldspan.nets.checkpoint import Checkpoint, CheckpointError
from goldspan.nets.loop import Schedule, fit
from goldspan.nets.optimizers import make_optimizers


def small_network(sparse=True):
    torch.manual_seed(0)
    return nn.Sequential(nn.Embedding(30, 4, sparse=sparse), nn.Dropout(0.2), nn.Linear(4, 1))


def train(network, schedule, scores=None, **more):
    def batches(rng):
        return list(torch.from_numpy(rng.integers(30, size=(3, 8))))

    def loss(batch):
        return (network(batch)[:, 0] - batch % 2).square().mean()

    def dev_score():
        return next(scores) if scores else -loss(torch.arange(30)).item()

    return fit(network, batches, loss, dev_score, schedule, **more)


def stop_after(number):
    def on_epoch(epoch):
        if epoch.number == number:
            raise KeyboardInterrupt

    return on_epoch


def test_stops_early_and_keeps_the_best_epoch():
    network, seen = small_network(), []
    history = train(
        network,
        Schedule(10, patience=2),
        iter([0, 0, 0, 0.5, 0.4, 0.3, 0.9]),
        on_epoch=lambda epoch: seen.append(copy.deepcopy(network.state_dict())),
    )
    assert len(history) == 6
    torch.testing.assert_close(network.state_dict(), seen[3], atol=0, rtol=0)


@pytest.mark.parametrize("optimizer", ["adam", "rmsprop"])
def test_a_resumed_run_ends_like_an_unbroken_one(tmp_path, optimizer):
    schedule, saved = Schedule(5, 0.05, optimizer=optimizer), Checkpoint(tmp_path / "state", "one")
    whole, resumed, heard = small_network(), small_network(), []
    history = train(whole, schedule)
    with pytest.raises(KeyboardInterrupt):
        train(small_network(), schedule, on_epoch=stop_after(2), checkpoint=saved)
    assert train(resumed, schedule, on_epoch=heard.append, checkpoint=saved) == history
    assert [epoch.number for epoch in heard] == [3, 4, 5]
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), atol=0, rtol=0)
    assert Checkpoint(saved.path, "another run").history() == []


def test_a_foreign_or_newer_file_is_not_replaced(tmp_path, monkeypatch):
    saved = Checkpoint(tmp_path / "state", "one")
    train(small_network(), Schedule(1), checkpoint=saved)
    monkeypatch.setattr(checkpoints, "CHECKPOINT_VERSION", 0)
    with pytest.raises(CheckpointError, match="newer"):
        saved.history()
    saved.path.write_text("my notes")
    with pytest.raises(CheckpointError, match="not a readable checkpoint"):
        train(small_network(), Schedule(1), checkpoint=saved)
    assert saved.path.read_text() == "my notes"


def test_sparse_rmsprop_matches_torchs_dense_one():
    ours, theirs = small_network().eval(), small_network(sparse=False).eval()
    reference = torch.optim.RMSprop(theirs.parameters(), 1e-3, alpha=0.9, eps=1e-7)
    pairs = [(ours, *make_optimizers(ours, "rmsprop")), (theirs, reference)]
    for batch in torch.randint(30, (40, 5)):
        for network, optimizer in pairs:
            optimizer.zero_grad()
            network(batch).square().sum().backward()
            optimizer.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_a_module_may_take_a_share_of_the_rate():
    network = small_network()
    network[2].rate_share = 0.0
    before = copy.deepcopy(network.state_dict())
    train(network, Schedule(1))
    assert torch.equal(network[2].weight, before["2.weight"])
    assert not torch.equal(network[0].weight, before["0.weight"])
