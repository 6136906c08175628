"""Category F1 from descriptions and from 100 sentences: python benchmarks/categories.py

The spans are those of a fold's tagger, which has seen nothing of the set's domain or language, and
is not trained here. "As bundled" has the known categories of every train part, and no encoder.
Where there are two figures, the second needs the polarity to be right too.
"""

import random
from pathlib import Path
from unittest.mock import patch

import numpy as np
from harness import by_mode, data, encoder, make_parser, print_row, rows_of
from sklearn.linear_model import LogisticRegression

from goldspan import load
from goldspan.corpora import Review, read_reviews, score_reviews
from goldspan.corpora.record import AspectCategory
from goldspan.corpora.schema import load_schema
from goldspan.train.categories import known
from goldspan.train.categories.embedders import ENCODERS, embed
from goldspan.train.categories.learning import learn_categories
from goldspan.train.categories.model import CategoryModel

GOLD, EVERY_SET = by_mode(100, 20), known.BUNDLED


def entity(category):
    return category.partition("#")[0]


def price_or_entity(category):
    return "price" if category.endswith("#prices") else entity(category)


def hotel_topic(category):
    name = "cleanliness" if category.endswith("#cleanliness") else price_or_entity(category)
    return {"food_drinks": "food", "room_amenities": "rooms"}.get(name, name)


def attribute(category):
    name = price_or_entity(category)
    return name if name in ("price", "service") else category.partition("#")[2]


# A set, its schema in schemas/, what makes its categories coarse, and the fold that leaves it out.
SETS = {
    "hotels": ("domains/oats-hotel", "hotels", hotel_topic, "hotels"),
    "hotel entities": ("domains/oats-hotel", "hotel-entities", entity, "hotels"),
    "restaurants": ("domains/acos-restaurant", "restaurants", price_or_entity, "restaurants"),
    "courses": ("domains/oats-coursera", "courses", entity, "restaurants"),
    "clothing": ("domains/memd-clothing", "clothing", attribute, "hotels"),
    "Dutch": ("languages/semeval16-restaurant-nl", "restaurants", price_or_entity, "dutch"),
}


def sample(path, size, coarse, names):
    """Draw reviews, and keep only those of their categories that the schema has."""
    reviews = list(read_reviews(data(path)))
    random.Random(0).shuffle(reviews)
    for review in reviews[:size]:
        review.language = "nl" if "-nl" in path else "en"
        pairs = [(coarse(each.category), each.polarity) for each in review.aspect_categories]
        review.aspect_categories = [AspectCategory(*pair) for pair in pairs if pair[0] in names]
        for span in review.spans:
            span.category = name if (name := coarse(span.category or "")) in names else None
    return reviews[:size]


def baselines(train, test, definitions, embedder):
    """Return the F1 of the nearest description and of a logistic regression, on whole sentences."""
    wanted, taught = (
        np.array(
            [[any(c.category == n for c in r.aspect_categories) for n in definitions] for r in part]
        )
        for part in (test, train)
    )
    seen, unseen = (embed([review.text for review in part], embedder) for part in (train, test))
    described = [f"{name}: {each.description}" for name, each in definitions.items()]
    cosines = unseen @ embed(described, embedder).T
    regression = LogisticRegression(C=10, class_weight="balanced")
    fitted = [
        regression.fit(seen, column).predict(unseen) if column.any() else np.zeros(len(test), bool)
        for column in taught.T
    ]
    guesses = cosines == cosines.max(1, keepdims=True), np.column_stack(fitted)
    return [float(2 * (each & wanted).sum() / (each.sum() + wanted.sum())) for each in guesses]


def measure(name, path, schema, coarse, fold, size):
    from common.folds import use_fold

    definitions = load_schema(Path(__file__).parent / "schemas" / f"{schema}.yaml").categories
    train = sample(f"{path}/train.jsonl.gz", GOLD, coarse, definitions)
    test = sample(f"{path}/test.jsonl.gz", size, coarse, definitions)
    english = test[0].language == "en"
    use_fold(fold)
    tagger = load("reviews" if english else "reviews-multilingual")
    tagged = tagger([Review(id=each.id, text=each.text, language=each.language) for each in test])

    def cell(model):
        found = model.annotate(tagged, tagger.add_sentiment)
        scores = score_reviews(test, found).categories
        return f"{scores.micro.f1:.3f}/{scores.with_polarity.f1:.3f}"

    with patch.object(known, "BUNDLED", EVERY_SET):
        models = CategoryModel(definitions), learn_categories(train, definitions, encoder=False)
        bundled = [cell(each) if english else "-" for each in models]
    nearest, regression = baselines(
        train, test, definitions, "english" if english else "multilingual"
    )
    cells = [
        cell(CategoryModel(definitions, each)) if each or english else "-" for each in (False, True)
    ]
    print_row(f"{name} ({len(test)}), descriptions", nearest, *cells, bundled[0])
    cells = [cell(learn_categories(train, definitions, encoder=each)) for each in (False, True)]
    print_row(f"{name} ({len(test)}), {GOLD} sentences", regression, *cells, bundled[1])
    cells = [cell(learn_categories(train, {}, encoder=not english))]
    print_row(f"{name} ({len(test)}), the same with no schema", "", *["-"] * (not english), *cells)


def main():
    parser = make_parser(__doc__)
    parser.add_argument("--size", type=int, default=by_mode(400, 20), help="test sentences a set")
    size = parser.parse_args().size
    print_row("", "MiniLM", "no encoder", "encoder", "as bundled")
    with patch.dict(ENCODERS, {key: encoder(name) for key, name in ENCODERS.items()}):
        for name, row in rows_of(SETS):
            measure(name, *row, size)


if __name__ == "__main__":
    main()
