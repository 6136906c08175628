"""The public data that the recipes learn from. Only train and dev parts are opened here."""

import gzip
import json
import os
import pickle
import re
from pathlib import Path

from goldspan.corpora import Review, Span, read_reviews

DATA = Path(os.environ["GOLDSPAN_DATA"])
ROOT = Path(__file__).resolve().parents[1]


def tagged_sentences(name, word_column, tag_columns):
    """A column file under syntax/, as a list of (words, tags, ...) for each sentence."""
    with gzip.open(DATA / "syntax" / name, "rt", encoding="utf-8") as file:
        blocks = file.read().strip().split("\n\n")
    sentences = []
    for block in blocks:
        if "conllu" in name:
            rows = [line.split("\t") for line in block.split("\n")]
            rows = [row for row in rows if row[0].isdigit()]
        else:
            rows = [line.split() for line in block.split("\n")]
        sentences.append(tuple([row[i] for row in rows] for i in (word_column, *tag_columns)))
    return sentences


def ewt(part):
    return tagged_sentences(f"en_ewt-ud-{part}.conllu.gz", 1, [4])


def conll2000(part):
    brackets = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "``": '"', "''": '"'}
    return [
        ([brackets.get(word, word) for word in words], pos, chunks)
        for words, pos, chunks in tagged_sentences(f"conll2000-{part}.txt.gz", 0, [1, 2])
    ]


def imdb_reviews():
    """The raw train and unsup reviews, each text once."""
    reviews = read_reviews([DATA / "imdb/train.jsonl.gz", DATA / "imdb/unsup.jsonl.gz"])
    return list({review.text: review for review in reviews}.values())


def spans(name):
    return list(read_reviews(DATA / name))


def movie_spans():
    """The model-labelled reviews that the `movie` pack is fitted on."""
    return spans("imdb/spans-train.jsonl") + with_offsets("movie-spans.tsv")


def with_offsets(name):
    """The IMDb train reviews whose model-labelled spans a file of this folder holds."""
    rows = (ROOT / "recipes" / name).read_text(encoding="utf-8").splitlines()[1:]
    offsets = dict(row.split("\t") for row in rows)
    reviews = [r for r in read_reviews(DATA / "imdb/train.jsonl.gz") if r.id in offsets]
    for review in reviews:
        fields = [span.split(":") for span in offsets[review.id].split()]
        review.spans = [Span(int(start), int(end), *rest) for start, end, *rest in fields]
    return reviews


def opinion_terms(domain):
    """SemEval train sentences with their opinion words, which are published without offsets."""
    reviews = []
    for line in (DATA / f"opinion-terms/semeval14_{domain}_train_sents.json").open(
        encoding="utf-8"
    ):
        record = json.loads(line)
        if record.get("terms") and record.get("opinions"):
            found = {
                match.span()
                for words in record["opinions"]
                for match in re.finditer(
                    rf"(?<![\w-]){re.escape(words)}(?![\w-])", record["text"], re.I
                )
            }
            opinions = [Span(start, end, "Opinion") for start, end in sorted(found) if end > start]
            reviews.append(Review(id=record["id"], text=record["text"], spans=opinions))
    return reviews


def cached(name, compute):
    """Slow steps keep their results under build/. Delete that folder to start afresh."""
    path = ROOT / "build" / "recipes" / f"{name}.pickle"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(compute()))
    return pickle.loads(path.read_bytes())
