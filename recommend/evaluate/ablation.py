"""Variants of a method that lack something, to be compared with the whole."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from goldspan.corpora.errors import GoldspanError
from goldspan.recommend.core.dataset import Dataset

from .run import Variant

ABLATIONS = ("sentiment", "ratings", "graph", "paper")
GROWTH_SHARES = (1 / 8, 1 / 4, 1 / 2)
BILSTM, BILSTM_CRF = "BiLSTM", "BiLSTM + CRF"

# The first of a family is what the others are compared with.
Family = list[Variant]


def families(ablation: str, chosen: Sequence[Variant], gat: Variant) -> list[Family]:
    """List an ablation's variants. `graph` and `paper` are for `gat`, the others for `chosen`."""
    make: dict[str, Callable[[], list[Family]]] = {
        "sentiment": lambda: [_sentiment(whole) for whole in chosen],
        "ratings": lambda: [_ratings(whole) for whole in chosen],
        "graph": lambda: [_graph(gat)],
        "paper": lambda: [_paper(gat)],
    }
    if ablation not in make:
        raise GoldspanError(f"There is no ablation {ablation!r}. Choose {', '.join(ABLATIONS)}.")
    return make[ablation]()


def growth(whole: Variant) -> Family:
    """List the variants of a learning curve: the method on nested parts of the training reviews."""
    parts = [
        replace(whole, name=f"{whole.name}, 1/{1 / share:.0f}", transform=_Share(share))
        for share in GROWTH_SHARES
    ]
    return [whole, *parts]


def _sentiment(whole: Variant) -> Family:
    return [
        whole,
        replace(whole, name=f"{whole.name} without sentiment", transform=_without_sentiment),
        replace(whole, name=f"{whole.name} without text", transform=_without_text),
    ]


def _ratings(whole: Variant) -> Family:
    """Hide the ratings from training, and compare what sentiment and ratings each bring back."""
    return [
        replace(whole, name=f"{whole.name} with neither", transform=_with_neither),
        replace(whole, name=f"{whole.name} with sentiment", transform=_without_ratings),
        replace(whole, name=f"{whole.name} with both"),
    ]


def _graph(whole: Variant) -> Family:
    changes: dict[str, dict[str, object]] = {
        "without attention": {"attention": False},
        "without ratings on edges": {"edge_ratings": False},
        "without aspects": {"aspects": 0},
        "ranking by rating": {"rank_by": "rating"},
    }
    return [whole, *(_changed(whole, f"gat {name}", **each) for name, each in changes.items())]


def _paper(whole: Variant) -> Family:
    """List the rows of the paper's Table 7, from the last to the first."""
    return [
        replace(whole, name=f"GAT + {BILSTM_CRF}", extractor=BILSTM_CRF),
        replace(whole, name=f"GAT + {BILSTM}", extractor=BILSTM),
        replace(whole, name="GAT", transform=_without_text),
        replace(_changed(whole, BILSTM_CRF, graph=False), extractor=BILSTM_CRF),
        replace(_changed(whole, BILSTM, graph=False), extractor=BILSTM),
    ]


def _changed(whole: Variant, name: str, **settings: object) -> Variant:
    return replace(whole, name=name, settings={**whole.settings, **settings})


def _without_sentiment(train: Dataset, seed: int) -> Dataset:
    return train.without_sentiment()


def _without_ratings(train: Dataset, seed: int) -> Dataset:
    return train.without_ratings()


def _with_neither(train: Dataset, seed: int) -> Dataset:
    return train.without_ratings().without_sentiment()


def _without_text(train: Dataset, seed: int) -> Dataset:
    return train.without_text()


@dataclass(frozen=True)
class _Share:
    share: float

    def __call__(self, train: Dataset, seed: int) -> Dataset:
        order = np.random.default_rng(seed).permutation(len(train))
        return train.take(order[: max(1, round(self.share * len(train)))])
