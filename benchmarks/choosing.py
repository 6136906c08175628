"""What choosing reviews saves, and how well label errors are ranked.

python benchmarks/choosing.py [PART...]

rounds    F1 on SemEval-2014 test after rounds that the gold answers: chosen against random
spacy     spaCy's NER trainer on the same random draws
errors    precision of `check --model` on corpora with injected errors
"""

import random
import time
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import SEMEVAL, TRAIN_SETTINGS, by_mode, chosen_parts, data, print_row, rows_of
from msgspec.structs import replace

import goldspan
from goldspan.corpora import Span, score_spans, write_reviews
from goldspan.syntax import tokenize
from goldspan.train.analysis.label_errors import find_label_errors
from goldspan.train.tagger.examples import split_reviews
from goldspan.workflows.annotation.active_learning import choose_reviews
from goldspan.workflows.annotation.label_errors import find_suspects
from goldspan.workflows.tagging.reading import read_corpus

SEEDS = range(by_mode(3, 1))
RANDOM_SIZES = by_mode((100, 200, 300, 400, 600), (40,))
# The first round has no model yet, so it is random.
ROUNDS = by_mode((50, 50, 100, 100, 100, 100), (20, 20))
BUDGET = 0.6
SPACY_SIZES, SPACY_EPOCHS = by_mode(((100, 300), 12), ((20,), 1))
ERROR_RATE, TOPS = 0.05, (25, 50, 100)
SETTINGS = TRAIN_SETTINGS | by_mode({}, {"rules": None, "polarity": False})

train_tagger = partial(goldspan.train_tagger, start="none", settings=SETTINGS)


def domains():
    for name, files in rows_of(SEMEVAL):
        train, test = (read_corpus(data(file)).reviews for file in files)
        yield name, list({review.text: review for review in train}.values()), test


def draw(pool, seed):
    """Every random sample of one seed is a head of this."""
    return random.Random(seed).sample(pool, len(pool))


def lengths(reviews):
    return np.diff(tokenize([review.text for review in reviews]).text_bounds)


def f1(tagger, test):
    return score_spans(test, tagger(test)).micro.f1


def simulate(pool, test, seed):
    """Yield the name of each point, with its reviews, tokens and F1."""

    def point(name, gold):
        tagger = train_tagger(gold, seed=seed)
        return tagger, (name, len(gold), lengths(gold).sum(), f1(tagger, test))

    order, truth = draw(pool, seed), {review.id: review for review in pool}
    for size in RANDOM_SIZES:
        yield point(f"random {size}", order[:size])[1]
    gold = order[: ROUNDS[0]]
    tagger = train_tagger(gold, seed=seed)
    for size in ROUNDS[1:]:
        done = {review.id for review in gold}
        raw = [replace(review, spans=None) for review in pool if review.id not in done]
        gold = gold + [truth[one.id] for one in choose_reviews(tagger, raw, size, seed=seed)]
        tagger, result = point(f"chosen {len(gold)}", gold)
        yield result
    # People stop in the middle of a round, whose order is random.
    within = np.cumsum(lengths(gold)) <= BUDGET * lengths(order[: RANDOM_SIZES[-1]]).sum()
    yield point(f"chosen, {BUDGET:.0%} of the tokens", gold[: within.sum()])[1]


def rounds():
    print_row("", "reviews", "tokens", "F1", *(f"draw {seed}" for seed in SEEDS))
    for name, pool, test in domains():
        runs = defaultdict(list)
        for seed in SEEDS:
            for kind, *figures in simulate(pool, test, seed):
                runs[kind].append(figures)
        for kind, figures in runs.items():
            reviews, tokens, score = np.mean(figures, 0)
            each = (one[2] for one in figures)
            print_row(f"{name}, {kind}", round(reviews), round(tokens), score, *each)


def spacy_f1(gold, test, seed):
    """The default NER, with its best epoch on the dev split that goldspan would hold out."""
    import spacy
    from spacy.training import Example

    spacy.util.fix_random_seed(seed)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")

    def example(review):
        doc = nlp.make_doc(review.text)
        spans = (
            doc.char_span(s.start, s.end, s.label, alignment_mode="expand") for s in review.spans
        )
        doc.ents = spacy.util.filter_spans(spans)
        return Example(nlp.make_doc(review.text), doc)

    def tag(reviews):
        docs = nlp.pipe(review.text for review in reviews)
        return [
            replace(review, spans=[Span(e.start_char, e.end_char, e.label_) for e in doc.ents])
            for review, doc in zip(reviews, docs, strict=True)
        ]

    train, dev = split_reviews(gold, 0.1)
    examples, best = list(map(example, train)), (-1, b"")
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(SPACY_EPOCHS):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, 8):
            nlp.update(batch, drop=0.1, sgd=optimizer)
        if (score := f1(tag, dev)) >= best[0]:
            best = score, nlp.get_pipe("ner").to_bytes()
    nlp.get_pipe("ner").from_bytes(best[1])
    return f1(tag, test)


def spacy():
    print_row("", "F1", "CPU s")
    for name, pool, test in domains():
        for size in SPACY_SIZES:
            began = time.process_time()
            scores = [spacy_f1(draw(pool, seed)[:size], test, seed) for seed in SEEDS]
            seconds = (time.process_time() - began) / len(SEEDS)
            print_row(f"{name}, random {size}", np.mean(scores), seconds)


def spoil(reviews, seed):
    """Inject as many errors as ERROR_RATE of the spans. Return the corpus and each one's place.

    A spurious span is a word that the corpus marks somewhere else, as a person's would be.
    """
    chance, tokens = random.Random(seed), tokenize([review.text for review in reviews])
    marked = {r.text[s.start : s.end].lower(): s.label for r in reviews for s in r.spans}
    labels = sorted(set(marked.values()))
    kinds = ["missed", "spurious", "boundary", "type"][: 3 + (len(labels) > 1)]
    spoilt, errors = (
        [replace(r, spans=list(r.spans), links=None) for r in reviews],
        defaultdict(list),
    )
    wanted, made = ERROR_RATE * sum(len(review.spans) for review in reviews), 0
    while made < wanted:
        at, kind = chance.randrange(len(tokens)), kinds[made % len(kinds)]
        review, start, end = spoilt[tokens.text[at]], int(tokens.start[at]), int(tokens.end[at])
        old = next((span for span in review.spans if span.start < end and start < span.end), None)
        word, new = review.text[start:end].lower(), None
        if kind == "spurious":
            if old or word not in marked:
                continue
            new = Span(start, end, marked[word])
        elif old is None or old.start != start:
            continue
        elif kind == "type":
            new = replace(old, label=chance.choice([one for one in labels if one != old.label]))
        elif kind == "boundary" and old.end > end:
            new = replace(old, start=int(tokens.start[at + 1]))
        elif kind == "boundary":
            if tokens.opens_sentence[at] or not tokens.words[tokens.word[at - 1]].isalpha():
                continue
            new = replace(old, start=int(tokens.start[at - 1]))
        others = [span for span in review.spans if span is not old]
        place = min(one.start for one in (old, new) if one), (old or new).end
        taken = [*((s.start, s.end) for s in others), *(one[:2] for one in errors[review.id])]
        if not any(overlap(place, other) for other in taken):
            review.spans = sorted([*others, *filter(None, [new])], key=lambda span: span.start)
            errors[review.id].append((*place, kind))
            made += 1
    return spoilt, errors


def overlap(first, second):
    return first[0] < second[1] and second[0] < first[1]


def print_precision(name, ranked, errors, seconds):
    """`ranked` holds each suspect's review and spans. An injected error counts once."""
    left, hits = {key: list(own) for key, own in errors.items()}, []
    for key, *spans in ranked:
        places = [(span.start, span.end) for span in spans if span]
        hit = next((e for e in left.get(key, ()) if any(overlap(e, p) for p in places)), None)
        hits.append(hit and hit[2])
        if hit:
            left[key].remove(hit)
    injected = Counter(error[2] for own in errors.values() for error in own)
    shares = (sum(map(bool, hits[:top])) / top for top in (*TOPS, injected.total()))
    found = Counter(filter(None, hits[: injected.total()]))
    kinds = ", ".join(f"{kind} {found[kind]}/{count}" for kind, count in sorted(injected.items()))
    print_row(name, *shares, injected.total(), seconds, kinds)


def errors():
    print_row("", *(f"top {top}" for top in TOPS), "top N", "N", "CPU s", "in the top N")
    corpora = {name: pool for name, pool, _ in domains()}
    corpora["movies (model-labelled)"] = read_corpus(data("imdb/spans-train.jsonl")).reviews
    for name, reviews in rows_of(corpora):
        spoilt, injected = spoil(reviews, 1)
        # Cross-validation has no quick mode, and reviews that the tagger never saw need none.
        tagger = train_tagger(by_mode(spoilt, [replace(r, text=r.text + " .") for r in spoilt]))
        with TemporaryDirectory() as folder:
            write_reviews(spoilt, path := Path(folder, "gold.jsonl"))
            began = time.process_time()
            found = find_suspects(path, tagger, top=None).ranked
        ranked = [(one.review, one.marked, one.suggested) for one in found]
        print_precision(name, ranked, injected, time.process_time() - began)
        began = time.process_time()
        doubts = sorted(find_label_errors(tagger, spoilt), key=lambda doubt: -doubt.strength)
        ranked = [(one.review.id, *one.error[1:]) for one in doubts]
        print_precision("  the trained model itself", ranked, injected, time.process_time() - began)


if __name__ == "__main__":
    for part in chosen_parts(__doc__, rounds, spacy, errors):
        part()
