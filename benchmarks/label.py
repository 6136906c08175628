"""`goldspan label` beside its peers: label.py [quality] [polarity] [speed] [sentence]"""

import os
import re
import sys
import time
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import (
    GOLDSPAN,
    SPACY_MODEL,
    by_mode,
    chosen_parts,
    data,
    installed,
    print_row,
    spacy_characters_per_second,
    speed_input,
    timed,
)
from msgspec.structs import replace

import goldspan
from goldspan.corpora.scoring.polarity import score_links, score_polarity
from goldspan.syntax import tokenize

LABELS = ("Person", "Movie", "Feature", "Opinion")
FILM = "Tom Hanks is superb, but the plot drags for {} minutes."
OTHER = "The room was spotless, but the bed sags."
RUNS, CALLS = by_mode(5, 1), by_mode(300, 2)


def skweak(source, out):
    script = Path(__file__).with_name("skweak_peer.py")
    return [sys.executable, script, data("imdb/spans-train.jsonl"), source, out]


def has_skweak():
    return installed("skweak") and installed(SPACY_MODEL)


def quality(folder):
    gold, out = data("imdb/spans-test.jsonl"), folder / "out.jsonl"
    label = [*GOLDSPAN, "label", gold, "-o", out]
    print_row("F1 on imdb/spans-test", "micro", *LABELS)
    catalog = ["--catalog", data("catalog/wikipedia-films.csv")]
    commands = {"movie": label, "movie, --catalog wikipedia-films.csv": [*label, *catalog]}
    if installed(SPACY_MODEL):
        commands[f"movie, --spacy {SPACY_MODEL}"] = [*label, "--spacy", SPACY_MODEL]
    if has_skweak():
        commands["spaCy and skweak"] = skweak(gold, out)
    for name, command in commands.items():
        timed(*command)
        scores = goldspan.score(gold, out)
        print_row(name, scores.micro.f1, *(scores.labels[each].f1 for each in LABELS))
    print_row("F1 on SemEval-2014 test", "own pack", "generic")
    for pack, file in (("restaurant", "Restaurants"), ("laptop", "Laptops")):
        gold, figures = data(f"semeval/{file}_Test_Gold.xml"), []
        for rules in (pack, "generic"):
            goldspan.label(gold, out, rules)
            figures.append(goldspan.score(gold, out).micro.f1)
        print_row(file, *figures)


def polarity(folder):
    print_row("Accuracy on the gold's targets", "own pack", "generic", "VADER")
    vader = None
    if installed("vaderSentiment"):
        from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

        vader = SentimentIntensityAnalyzer()
    for pack, file in (
        ("movie", "imdb/spans-test.jsonl"),
        ("restaurant", "semeval/Restaurants_Test_Gold.xml"),
        ("laptop", "semeval/Laptops_Test_Gold.xml"),
    ):
        gold = list(goldspan.read_reviews(data(file)))
        targets = [
            replace(r, marked=["Feature"], spans=[s for s in r.spans if s.label == "Feature"])
            for r in gold
        ]
        labellers = [goldspan.Labeller(rules).adapted(gold)[0] for rules in (pack, "generic")]
        found = [labeller.add_sentiment(targets)[0] for labeller in labellers]
        if vader:
            found.append([by_sentence(review, vader) for review in targets])
        print_row(file, *(score_polarity(gold, each).three_classes.accuracy for each in found))
    print_row("Triplet F1", "own pack")
    for pack, name in (("restaurant", "14res"), ("laptop", "14lap")):
        gold = list(goldspan.read_reviews(data(f"aste/{name}/test_triplets.txt")))
        print_row(name, score_links(gold, goldspan.Labeller(pack).label(gold)).triplets.f1)


def by_sentence(review, vader):
    """Each span gets its sentence's polarity, at the thresholds that VADER's authors advise."""
    tokens, spans = tokenize([review.text]), []
    for span in review.spans:
        sentence = tokens.sentence[tokens.covering(0, span.start, span.end)[0]]
        first, last = tokens.sentence_bounds[sentence : sentence + 2]
        text = review.text[tokens.start[first] : tokens.end[last - 1]]
        score = vader.polarity_scores(text)["compound"]
        name = "positive" if score >= 0.05 else "negative" if score <= -0.05 else "neutral"
        spans.append(replace(span, polarity=name))
    return replace(review, spans=spans)


def speed(folder):
    source, characters = speed_input(folder)
    out = folder / "out.jsonl"
    for rules in ("generic", "movie"):  # Fills the caches, as the first runs after installing do.
        goldspan.Labeller(rules).warm_up()
    # spaCy is timed before and after, in case the machine's load drifts.
    before = spacy_characters_per_second()
    rates = {
        rules: characters
        / timed(*GOLDSPAN, "label", source, "-o", out, "--workers", 1, "--rules", rules).cpu_seconds
        for rules in ("generic", "movie")
    }
    convert = [*GOLDSPAN, "convert", out, "-o", folder / "out.conll", "--workers", 1]
    rates["convert to CoNLL"] = characters / timed(*convert).cpu_seconds
    spacy = (before + spacy_characters_per_second()) / 2
    if has_skweak():
        source, characters = speed_input(folder, by_mode(1000, 5))
        rates["spaCy and skweak"] = characters / timed(*skweak(source, out)).cpu_seconds
    print_row("Text per CPU second", "chars", "x spaCy")
    for name, rate in (rates | {SPACY_MODEL: spacy}).items():
        print_row(name, f"{rate:.0f}", rate / spacy)


def sentence(folder):
    commands = {"import torch": [sys.executable, "-c", by_mode("import torch", "pass")]}
    for name, text in (("a film sentence", FILM.format(90)), ("any other", OTHER)):
        (source := folder / f"{len(commands)}.txt").write_text(text)
        commands[name] = [*GOLDSPAN, "label", source, "-o", folder / "out.jsonl"]

    def first_run(command):
        with TemporaryDirectory() as empty:
            caches = {"NUMBA_CACHE_DIR": empty, "XDG_CACHE_HOME": empty}
            return timed(*command, env=os.environ | caches).cpu_seconds

    runs = [[timed(*each).cpu_seconds for each in commands.values()] for _ in range(RUNS)]
    seconds = dict(zip(commands, map(median, zip(*runs, strict=True)), strict=True))
    print_row("From the command line", "CPU s", "x torch", "first run")
    for name, command in commands.items():
        print_row(name, seconds[name], seconds[name] / seconds["import torch"], first_run(command))
    reviews = speed_input(folder, by_mode(100, 1))[0]
    for name, command in {
        "100 reviews": [*GOLDSPAN, "label", reviews, "-o", folder / "out.jsonl"],
        "doctor": [*GOLDSPAN, "doctor"],
    }.items():
        timed(*command)
        print_row(name, timed(*command).cpu_seconds, "", first_run(command))

    labeller, texts = goldspan.Labeller(), (r.text for r in goldspan.read_reviews(reviews))
    labeller.warm_up()
    print_row("With a loaded labeller", "mean ms", "median")
    for name, sentences in {
        "a film sentence": map(FILM.format, range(CALLS)),
        "IMDb's sentences": (each for text in texts for each in re.split(r"(?<=[.!?]) ", text)),
    }.items():
        spent = []
        for text in islice(sentences, CALLS):
            began = time.process_time()
            labeller(text)
            spent.append(1000 * (time.process_time() - began))
        print_row(name, sum(spent) / len(spent), median(spent))


if __name__ == "__main__":
    for part in chosen_parts(__doc__, quality, polarity, speed, sentence):
        with TemporaryDirectory() as scratch:
            part(Path(scratch))
