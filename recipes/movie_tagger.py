"""Trains the bundled movie tagger, train/movie: python recipes/movie_tagger.py

It needs the `encoders` extra. The teacher stays under build/; delete it there to start afresh.
"""

import shlex

import sources
from safetensors.torch import load_file, save

from goldspan.cli.main import main
from goldspan.corpora import write_reviews
from goldspan.corpora.record import DEFAULT_LABELS
from goldspan.train.storage import CARD, MOVIE_TAGGER

WORK = sources.ROOT / "build" / "recipes"
TEACHER = WORK / "movie-teacher"
DEV_REVIEWS = 200

# The `movie` pack was fitted on the teacher's reviews, so the teacher does without its votes. The
# student also gets reviews that the pack has not seen, which show how far the votes can be trusted.
TEACHER_OPTIONS = "--preset best --encoder distilbert/distilroberta-base --rules none --epochs 5"
# A short vocabulary keeps the folder small. The time limit is out of reach, so that the result
# does not depend on the machine's speed.
STUDENT_OPTIONS = (
    "--rules movie --set raw_tokens=200000 --set vocabulary=4500 --epochs 5 --minutes 600"
)

ORIGIN = """\
## Origin

This is goldspan's bundled tagger for English film and television reviews, made by
`recipes/movie_tagger.py`. Its training data is **model-labelled**: a language model marked the
spans of its reviews by a written guideline, and no person checked them. The scores measure
agreement with that model.

The reviews, labelled and unlabelled, are from the train and unsup parts of the Large Movie Review
Dataset (Maas et al. 2011). They end in 2011, so it knows no later film or person by name. Its
teacher read through distilroberta-base, of which nothing is included. The word vectors' credits
are in `train/bundled/NOTICE`.

"""


def train(*arguments, options):
    main(["train", *map(str, arguments), *shlex.split(options)], standalone_mode=False)


def corpus(name, reviews):
    for review in reviews:
        review.marked = list(DEFAULT_LABELS)
    write_reviews(reviews, WORK / name)
    return WORK / name


def make():
    fitted = corpus("movie-spans.jsonl", sources.movie_spans())
    unseen = sources.with_offsets("movie-spans-tagger.tsv")
    dev = corpus("movie-spans-dev.jsonl", unseen[:DEV_REVIEWS])
    more = corpus("movie-spans-tagger.jsonl", unseen[DEV_REVIEWS:])
    if not TEACHER.exists():
        train(fitted, "-o", TEACHER, options=TEACHER_OPTIONS)
    taught = ("--unlabelled", sources.DATA / "imdb/unsup.jsonl.gz", "--teacher", TEACHER)
    train(fitted, more, "--dev", dev, *taught, "-o", MOVIE_TAGGER, options=STUDENT_OPTIONS)


def package():
    """Half precision brings the folder under 20 MB."""
    weights = MOVIE_TAGGER / "weights.safetensors"
    weights.write_bytes(save({name: each.half() for name, each in load_file(weights).items()}))
    card = MOVIE_TAGGER / CARD
    text = card.read_text(encoding="utf-8").replace(" --model THIS_FOLDER", "")
    card.write_text(text.replace("## Data", ORIGIN + "## Data"), encoding="utf-8")


if __name__ == "__main__":
    make()
    package()
