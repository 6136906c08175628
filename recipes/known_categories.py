"""Trains the network that knows public sets' categories: python recipes/known_categories.py

It learns from the English train parts that have categories, each read twice: with people's spans,
and with those of `reviews`. It takes under a minute.
"""

from collections import Counter
from itertools import chain

import numpy as np
import torch
from common.arguments import make_parser
from common.folds import FOLDER, FOLDS, use_fold
from common.quick import by_mode, output
from joint.sets import is_left_out, training_reviews
from msgspec.structs import replace
from torch import nn

from goldspan import Review, load
from goldspan.nets.batching import spread
from goldspan.nets.loop import Schedule, fit
from goldspan.train.categories import known
from goldspan.train.categories.embedders import WORDS
from goldspan.train.categories.learning import category_loss
from goldspan.train.categories.matcher import embed_passages
from goldspan.train.categories.model import category_passages

SETS = (
    *("acos-restaurant", "memd-restaurant", "memd-clothing", "memd-laptop"),
    *("oats-hotel", "oats-coursera", "oats-food", "mabsa-lectures"),
)
FEWEST, EPOCHS = by_mode((30, 6), (1, 1))
UNITS, BATCH, INPUT_SCALE = 192, 256, 3


def read_twice(name, tagger):
    gold = training_reviews(name)
    tagged = tagger([Review(id=each.id, text=each.text, language="en") for each in gold])
    pairs = zip(tagged, gold, strict=True)
    return gold + [replace(new, aspect_categories=old.aspect_categories) for new, old in pairs]


def categories_of(review):
    return [each.category for each in review.aspect_categories or ()]


def train(sets):
    reviews = list(chain.from_iterable(sets))
    counts = Counter(chain.from_iterable(map(categories_of, reviews)))
    names = sorted(name for name, count in counts.items() if count >= FEWEST)
    wanted = torch.tensor([[n in own for n in names] for own in map(categories_of, reviews)])
    used = torch.stack([each.any(0) for each in wanted.split([*map(len, sets)])])
    # A set says nothing of the categories that it does not use.
    unused = nn.functional.pad(~used, (0, 1))
    origins = torch.repeat_interleave(torch.tensor([*map(len, sets)]))

    passages = category_passages(reviews)
    vectors = torch.from_numpy(embed_passages(passages, WORDS)).flatten(1) * INPUT_SCALE
    bounds = np.searchsorted([each.review for each in passages], np.arange(len(reviews) + 1))
    own = [None if p.span is None else reviews[p.review].spans[p.span].category for p in passages]
    codes = {name: code for code, name in enumerate(names)}
    span_codes = torch.tensor([codes.get(name, -1) for name in own])

    torch.manual_seed(0)
    outputs = [len(names) + 1, len(sets)]
    first, second = nn.Linear(vectors.shape[1], UNITS), nn.Linear(UNITS, sum(outputs))
    network = nn.Sequential(nn.Dropout(0.15), first, nn.ReLU(), second)

    def loss(batch):
        owners, rows = map(torch.from_numpy, spread(bounds[batch], bounds[batch + 1]))
        (logits, guessed), origin = network(vectors[rows]).split(outputs, 1), origins[batch][owners]
        logits = logits.masked_fill(unused[origin], -20)
        total = category_loss(logits, owners.long(), wanted[batch].float(), span_codes[rows])
        return total / BATCH + nn.functional.cross_entropy(guessed, origin)

    def batches(rng):
        return np.array_split(rng.permutation(len(reviews)), len(reviews) // BATCH + 1)

    fit(network, batches, loss, lambda: 0, Schedule(EPOCHS, 8e-3, warmup=0.2, keep_last=True))
    layers = [
        torch.vstack([layer.weight.T * scale, layer.bias]).detach().numpy()
        for layer, scale in ((first, INPUT_SCALE), (second, 1))
    ]
    words = [name.removesuffix("#general").replace("#", " ").replace("_", " ") for name in names]
    return known.KnownCategories(words, used.numpy(), *layers)


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("--fold", choices=FOLDS, help="leave out its sets, for the benchmarks")
    fold = parser.parse_args().fold
    path = FOLDER / fold / known.BUNDLED.name if fold else known.BUNDLED
    if fold:
        use_fold(fold)
    tagger = load("reviews")
    sets = [read_twice(name, tagger) for name in SETS if not is_left_out(name, fold)]
    train(sets).save(output(path))
