"""How often quotes are right, and how often corrected counts cover the truth, on unseen domains.

python benchmarks/summaries.py [--model NAME] [--seen] [--part train] [quotes | counts | films]

`--model` is a general tagger, or `generic` for the rules. `--seen` takes the bundled tagger in
place of the folds'. `films` scores the tagger and the pack `movie` against model-labelled reviews.
"""

from collections import Counter, defaultdict

import numpy as np
from general import left_out, tagged
from harness import by_mode, data, make_parser, print_row
from msgspec.structs import replace

from goldspan import Labeller, load, read_reviews, summarise_aspects
from goldspan.corpora.aspects.cells import Cells
from goldspan.corpora.aspects.collect import AspectCorpus
from goldspan.corpora.aspects.correction import BLAME, PRAISE, SILENT, correct_counts
from goldspan.corpora.scoring.intervals import wilson_interval
from goldspan.train.aspects.synonyms import fit_synonyms
from goldspan.train.bundled_models import MOVIE, REVIEWS
from goldspan.workflows.tagging.aspect_index import choose_aspects, name_mentions, restrict

SIDES = {"blame": "negative", "praise": "positive"}
TOP, SIZES, DRAWS = 10, by_mode((50, 100, 200), (5,)), by_mode(20, 1)
# The ranks of the aspects whose counts are corrected, by how many reviews the tagger finds.
BANDS = {"ranks 1-10": range(0, 10, 2), "11-30": range(10, 30, 4), "31-200": range(30, 200, 34)}


def predict(source, gold):
    bare = [replace(each, spans=None, links=None, aspect_categories=None) for each in gold]
    # A review that stayed unlabelled would get another model's spans in the summary.
    return [replace(each, spans=each.spans or []) for each in tagged(source.adapted(bare)[0], bare)]


def sets(model, part, records, seen):
    """Yield the name, gold and predictions of each left-out set that has polarity."""
    rules = Labeller(model) if model == "generic" else None
    found = left_out(REVIEWS if rules else model, part, records, seen or bool(rules))
    for name, gold, tagger in found:
        if any(span.polarity for review in gold for span in review.spans):
            yield name, gold, predict(rules or tagger, gold)


def count_quotes(gold, predicted):
    """Count the default quotes, and those where people marked that term with that polarity."""
    truth, counts = {review.id: review for review in gold}, Counter()
    for rank, score in enumerate(summarise_aspects(predicted, labels=["Feature"]).overall):
        counts["top"] += rank < TOP
        counts["quoted"] += rank < TOP and bool(score.blame_quotes or score.praise_quotes)
        for side, polarity in SIDES.items():
            for quote in getattr(score, f"{side}_quotes"):
                review = truth[quote.review]
                at = review.text.index(quote.text)
                marked = {
                    span.polarity
                    for span in review.spans
                    if span.label != "Opinion"
                    and span.start < at + quote.end
                    and at + quote.start < span.end
                }
                for scope in ("all", "top")[: 1 + (rank < TOP)]:
                    counts[scope, side] += 1
                    counts[scope, side, "right"] += polarity in marked
                    counts[scope, side, "unmarked"] += not marked
    return counts


def quotes(found):
    keys = [(scope, side) for scope in ("top", "all") for side in SIDES]
    print_row("Right quotes", *map(" ".join, keys), "top quoted")
    rows = {name: count_quotes(gold, predicted) for name, gold, predicted in found}
    rows["together"] = total = sum(rows.values(), Counter())
    for name, counts in rows.items():
        right = (f"{counts[*key, 'right']}/{counts[key]}" for key in keys)
        print_row(name, *right, f"{counts['quoted']}/{counts['top']}")
    for what in ("right", "unmarked"):
        print_row(f"share {what}", *(total[*key, what] / (total[key] or np.nan) for key in keys))


def says(gold, predicted):
    """Return what each review says of each aspect, by the tagger and by people."""
    corpus, people = AspectCorpus(), AspectCorpus()
    corpus.read(predicted)
    people.read(gold)
    synonyms = fit_synonyms(corpus.mentions)
    index = choose_aspects(corpus, synonyms, (), ())
    groups = {term: synonyms.group(term) for term in people.mentions.terms}
    indexes = index, restrict(name_mentions(people, groups, ()), index.names)
    tables = np.full((2, len(index.names), len(corpus.ids)), SILENT)
    for table, each, own in zip(tables, (corpus, people), indexes, strict=True):
        cells = Cells(each, each.mentions, own)
        table[cells.aspect, cells.review] = cells.side + 1
        each.close()
    return tables[:, np.argsort((tables[0] == SILENT).sum(1), kind="stable")]


def normal_ppi(tagger, people, sample):
    """Return the textbook power-tuned estimate of a count, and its normal interval."""
    f, y, total = tagger[sample].astype(float), people[sample].astype(float), len(tagger)
    power = np.clip(np.cov(f, y)[0, 1] / f.var(ddof=1), 0, 1) if f.any() and not f.all() else 1
    estimate = total * (y - power * f).mean() + power * tagger.sum()
    half = 1.96 * total * np.sqrt((y - power * f).var(ddof=1) * (1 / len(f) - 1 / total))
    return estimate, estimate - half, estimate + half


def counts(found):
    chance, results = np.random.default_rng(0), defaultdict(list)
    for _, gold, predicted in found:
        tagger, people = says(gold, predicted)
        aspects, total = tagger.shape
        bands = {rank: band for band, ranks in BANDS.items() for rank in ranks if rank < aspects}
        totals = np.stack([(tagger == say).sum(1) for say in range(4)], axis=1)
        for size in np.repeat([size for size in SIZES if 2 * size < total], DRAWS).tolist():
            sample = chance.choice(total, size, replace=False)
            confusion = np.zeros((aspects, 4, 4), np.intp)
            np.add.at(
                confusion,
                (np.arange(aspects)[:, None], *(t[:, sample] for t in (tagger, people))),
                1,
            )
            corrected = correct_counts(totals, confusion)
            for rank, band in bands.items():
                true = np.bincount(people[rank], minlength=4)
                for say, ends in ((BLAME, corrected.blame), (PRAISE, corrected.praise)):
                    f, y = tagger[rank] == say, people[rank] == say
                    hits = y[sample].sum()
                    methods = {
                        "tagger": (f.sum(), *total * np.array(wilson_interval(f.sum(), total))),
                        "sample": (
                            total * hits / size,
                            *total * np.array(wilson_interval(hits, size)),
                        ),
                        "normal PPI": normal_ppi(f, y, sample),
                        "goldspan": (corrected.counts[rank, say], *ends[rank]),
                    }
                    for method, figures in methods.items():
                        results[size, band, method].append((true[say], *figures))
                if judged := true[PRAISE] + true[BLAME]:
                    blame, _, praise = corrected.counts[rank]
                    share = (praise / max(praise + blame, 1), *corrected.share[rank])
                    results[size, band, "goldspan, share"].append((true[PRAISE] / judged, *share))
    print_row("Sample, aspects, method", "cover", "width", "error")
    for key, rows in sorted(results.items(), key=lambda pair: pair[0][0]):
        true, estimate, low, high = np.array(rows).T
        figures = (low <= true) & (true <= high), high - low, np.abs(estimate - true)
        print_row(", ".join(map(str, key)), *(float(each.mean()) for each in figures))


def films():
    gold = list(read_reviews(data("imdb/spans-test.jsonl")))
    for name, source in (("--model movie", load(MOVIE)), ("--rules movie", Labeller(MOVIE))):
        quotes([(name, gold, predict(source, gold))])


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("--model", default=REVIEWS)
    parser.add_argument("--seen", action="store_true")
    parser.add_argument("--records", type=int, help="read only so many of each set")
    parser.add_argument("--part", default="test", choices=("train", "test"))
    parser.add_argument("job", nargs="?", default="quotes", choices=("quotes", "counts", "films"))
    options = parser.parse_args()
    if options.job == "films":
        films()
    else:
        job = quotes if options.job == "quotes" else counts
        job(sets(options.model, options.part, options.records, options.seen))
