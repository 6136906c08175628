"""How often a source's links are right: all of them, and those that a round pre-fills.

A link is right if both its ends overlap those of a gold link. The tagger has seen none of the
domains. `--part train` shows the bands by which the limits were chosen.
"""

from itertools import islice

from harness import by_mode, data_files, make_parser, print_row, rows_of

from common.folds import use_fold  # isort: skip
from goldspan import Labeller, Review, read_reviews
from goldspan.annotate.rounds.prelabels import is_confident
from goldspan.corpora.scripts import count_words
from goldspan.workflows.sources import open_model

SETS = {
    "hotels": ("oats-hotel", "memd-clothing", "dmaste-beauty", "opener-hotel-en"),
    "restaurants": ("memd-restaurant", "dmaste-home"),
}


def overlap(first, second):
    return first.start < second.end and second.start < first.end


def arrows(review):
    links = (link for link in review.links or () if link.target is not None)
    return [(link, review.spans[link.target], review.spans[link.opinion]) for link in links]


def judged_links(source, gold):
    """Yield whether each of the source's links is right, with the groups that it belongs to."""
    labelled = source.label([Review(id=review.id, text=review.text) for review in gold])
    for truth, review in zip(gold, labelled, strict=True):
        for link, target, opinion in arrows(review):
            right = any(overlap(target, t) and overlap(opinion, o) for _, t, o in arrows(truth))
            first, last = sorted((target, opinion), key=lambda span: span.start)
            words = count_words(review.text[first.end : last.start])
            band = min(int(10 * min(target.confidence, opinion.confidence)), 9) / 10
            shown = "pre-filled" if is_confident(review, link) else "left out"
            yield right, ("all", shown, f"confidence {band}", f"words between {min(words, 6)}")


def main():
    parser = make_parser(__doc__)
    parser.add_argument("--part", choices=("train", "test"), default="test")
    part, groups = parser.parse_args().part, {}
    for fold, names in rows_of(SETS):
        use_fold(fold)
        for name in names[: by_mode(None, 1)]:
            reviews = read_reviews(data_files(f"domains/{name}/{part}.jsonl.gz"))
            gold = list(islice(reviews, by_mode(400, 20)))
            for kind, source in (
                ("generic", Labeller("generic")),
                ("reviews", open_model("reviews")),
            ):
                for right, own in judged_links(source, gold):
                    for group in own if part == "train" else own[:2]:
                        groups.setdefault(f"{kind}, {group}", []).append(right)
    print_row("", "links", "precision")
    for group, verdicts in sorted(groups.items()):
        print_row(group, len(verdicts), sum(verdicts) / len(verdicts))


if __name__ == "__main__":
    main()
