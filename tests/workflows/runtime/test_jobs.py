"""A job reaches a worker whole, and its weights are stored once."""

import pytest
import torch

from goldspan import Review
from goldspan.workflows.default_source import choose_source
from goldspan.workflows.runtime.jobs import pack_job, unpack_job


def packed(job, path):
    with path.open("wb") as file:
        pack_job(job, file)
    return path


def test_weights_that_two_tensors_share_are_packed_once(tmp_path):
    weights = torch.ones(250_000)
    view = weights[:10]
    path = packed(lambda shard: float(weights.sum() + view.sum()), tmp_path / "job")
    assert path.stat().st_size < 1.1 * weights.nbytes
    assert unpack_job(path)([]) == 250_010


@pytest.mark.parametrize("as_bytes", [False, True])
def test_routing_by_language_gives_the_same_after_the_journey(tmp_path, as_bytes):
    texts = ["The room was great.", "La cama es horrible.", "The bed was awful.", "房间很差。"]
    router, reviews = choose_source([Review(id=text, text=text) for text in texts])
    shard = next(filter(None, router.shards(reviews)))
    path = packed(router.annotate, tmp_path / "job")
    tagged = unpack_job(path.read_bytes() if as_bytes else path)(shard)[0]
    assert tagged == router.annotate(shard)[0]
    assert all(review.spans for review in tagged)
