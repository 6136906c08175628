"""Scores `goldspan merge`, and training on its silver, on published answers of Gemma 3.

The design was chosen and the weights were fitted on each set's first, third, fifth ... review.
All figures are from the other half. The tagger `reviews` is a fold's, which saw neither domain.
"""

from functools import cache
from unittest.mock import patch

import numpy as np
from harness import TRAIN_SETTINGS, by_mode, chosen_parts, data, print_row
from msgspec.structs import replace

import goldspan
from goldspan.annotate.alignment import align
from goldspan.annotate.answers import Answers, span_key
from goldspan.annotate.curation.merge import curate_answers
from goldspan.annotate.merging import label_model
from goldspan.annotate.merging.votes import Votes
from goldspan.annotate.rounds.sampling import most_disputed
from goldspan.corpora.notes import muted
from goldspan.train.spans.calibration import calibration_error, reliability
from goldspan.train.tagger import examples, trainer

SETS = by_mode(("rest16", "coursera"), ("rest16",))
MODELS = ("4b-0", "4b-50", "27b-0", "27b-10", "27b-50")
PARTNERS = (("reviews",), ("rules",), ("reviews", "rules"))
MERGES = by_mode(
    [
        *((model, *others) for model in MODELS for others in PARTNERS),
        ("reviews", "rules"),
        ("4b-0", "27b-10"),
        ("4b-0", "27b-10", "reviews"),
        ("4b-0", "4b-50", "27b-10"),
        ("4b-50", "27b-0", "reviews"),
        ("27b-0", "27b-10", "reviews"),
    ],
    [("27b-10", "reviews", "rules")],
)
DESIGN, REPORT = slice(0, None, 2), slice(1, None, 2)
GOLD_REVIEWS = by_mode(50, 10)


@cache
def read(name):
    """Return a set's gold and each source's records, in one order."""
    gold = list(goldspan.read_reviews(data(f"llm/{name}/gold.jsonl.gz")))
    raw = [goldspan.Review(id=each.id, text=each.text) for each in gold]
    sources = {
        "reviews": goldspan.load("reviews").annotate(raw)[0],
        "rules": goldspan.Labeller("generic").adapted(raw)[0].annotate(raw)[0],
    }
    for model in MODELS:
        path = data(f"llm/{name}/gemma3-{model}shot-seed0.jsonl.gz")
        sources[model] = list(goldspan.read_reviews(path))
    return gold, sources


@cache
def merged(name, members, with_gold=False):
    """Merge the whole set, as a user would. Any gold comes from the design half."""
    gold, sources = read(name)
    known = gold[DESIGN][:GOLD_REVIEWS] if with_gold else None
    return goldspan.merge({member: sources[member] for member in members}, gold=known).reviews


def f1(gold, predicted):
    return goldspan.score_spans(gold[REPORT], predicted[REPORT]).micro.f1


def as_votes(sources, members, part=slice(None)):
    return [replace(each, annotator=member) for member in members for each in sources[member][part]]


def weights():
    """Print the label model's weights. Each source counts alone too, as where others abstain."""
    tables, right = [], []
    for gold, sources in map(read, SETS):
        wanted = {(each.id, *span_key(span)) for each in gold for span in each.spans}
        for members in (*MERGES, *zip(sources)):
            alignment = align(as_votes(sources, members, DESIGN))
            votes = Votes(alignment)
            leads = label_model.lead_votes(votes, label_model.rank_sources(votes))
            tables.append(label_model.features(votes, leads))
            places = zip(alignment.candidates.review, alignment.places, strict=True)
            right += [(alignment.ids[review], *place) in wanted for review, place in places]
    inputs = np.vstack([np.column_stack(list(table.values())) for table in tables])
    for name, weight in zip(
        tables[0], label_model.fit_logistic(inputs, np.array(right)), strict=True
    ):
        print(f'    "{name}": {weight:.2f},')


def spans():
    print("| Sources |" + "".join(f" {name}: best | curate | merge | with gold |" for name in SETS))
    for members in MERGES:
        row = []
        for name in SETS:
            gold, sources = read(name)
            row += [
                max(f1(gold, sources[member]) for member in members),
                f1(gold, curate_answers(Answers(as_votes(sources, members)), auto=True).gold),
                *(f1(gold, merged(name, members, given)) for given in (False, True)),
            ]
        print(f"| {' + '.join(members)} |" + "".join(f" {each:.3f} |" for each in row))
    for name in SETS:
        gold, sources = read(name)
        print(name, *(f"{member} {f1(gold, own):.3f}," for member, own in sources.items()))


def details():
    """Score polarity, triplets and categories, and the errors in the most disputed reviews."""
    for name in SETS:
        gold, sources = read(name)
        for model in by_mode(("4b-0", "27b-10"), ("27b-10",)):
            result = merged(name, (model, "reviews", "rules"))
            for title, own in (
                (model, sources[model]),
                ("reviews", sources["reviews"]),
                ("merge", result),
            ):
                pair = gold[REPORT], own[REPORT]
                polarity = goldspan.score_polarity(*pair).three_classes.accuracy
                triplets = goldspan.score_links(*pair).triplets.f1
                print(f"{name}, {title}: polarity {polarity:.3f}, triplet F1 {triplets:.3f}")
            errors = {
                one.id: len({*map(span_key, one.spans)} ^ {*map(span_key, truth.spans)})
                for one, truth in zip(result[REPORT], gold[REPORT], strict=True)
            }
            top = most_disputed(result[REPORT], len(errors) // 5)
            for title, part in (("all", result[REPORT]), ("most disputed fifth", top)):
                rate = sum(errors[one.id] for one in part) / sum(len(one.text) for one in part)
                print(f"{name}, {title}: {1000 * rate:.1f} errors in 1,000 characters")


def calibration():
    for with_gold in (False, True):
        pooled = []
        for name in SETS:
            wanted = {(one.id, *span_key(span)) for one in read(name)[0] for span in one.spans}
            errors = []
            for members in MERGES:
                pairs = [
                    (span.confidence, (one.id, *span_key(span)) in wanted)
                    for one in merged(name, members, with_gold)[REPORT]
                    for span in one.spans
                ]
                errors.append(
                    calibration_error(reliability(*map(np.array, zip(*pairs, strict=True))))
                )
                pooled += pairs
            print(f"{name}, gold {with_gold}: ECE {np.mean(errors):.3f}, at most {max(errors):.3f}")
        for each in reliability(*map(np.array, zip(*pooled, strict=True))):
            print(f"| {each.confidence:.2f} | {each.right:.2f} | {each.spans:,} |")


def training():
    """Train on the design half's silver, on the gold of some of it, and on both."""
    print_row("", "spans", "polarity", "triplets", "categories")
    for name in SETS:
        gold = read(name)[0]
        ways = {"gold": (True, [], examples.SILVER_WEIGHT)}
        for model in by_mode(("4b-0", "27b-10"), ("27b-10",)):
            silver = list(merged(name, (model, "reviews", "rules"))[DESIGN])
            ways[model] = False, silver, examples.SILVER_WEIGHT
            ways[f"{model} and gold"] = True, silver, examples.SILVER_WEIGHT
        ways[f"{model} and gold, weighed alike"] = True, silver, 1
        for title, (with_gold, silver, weight) in ways.items():
            rows = []
            for draw in range(by_mode(3, 1)):
                known = gold[DESIGN][draw * GOLD_REVIEWS :][:GOLD_REVIEWS] * with_gold
                with (
                    patch.object(examples, "SILVER_WEIGHT", weight),
                    patch.object(trainer, "SILVER_WEIGHT", weight),
                ):
                    rows.append(student_scores(known + silver, gold[REPORT], draw))
            print_row(f"{name}, {title}", *np.mean(rows, axis=0))


def student_scores(corpus, test, seed):
    tagger = goldspan.train_tagger(corpus, settings=TRAIN_SETTINGS, seed=seed)
    scores = goldspan.evaluate(test, tagger).scores
    return (
        scores.micro.f1,
        scores.polarity.three_classes.accuracy,
        scores.links.triplets.f1,
        scores.categories.micro.f1,
    )


if __name__ == "__main__":
    parts = chosen_parts(__doc__, spans, details, calibration, training, weights)
    from common.folds import use_fold

    use_fold("restaurants")
    with muted():
        for part in parts:
            part()
