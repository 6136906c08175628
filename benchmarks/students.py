"""What a fast tagger learns from raw text and a teacher, given 100 labelled sentences.

python benchmarks/students.py languages [SET ...]   the student without an encoder, and its teacher
python benchmarks/students.py english [SET ...]     no raw text, self-training, and two teachers

The rest of the train part is the raw text, and scores are on the test part. The general models are
those of a fold, which never saw the set's language or domain, or with --bundled the bundled ones,
which have seen the train part.
"""

import random
import time
from unittest.mock import patch

from harness import QUICK, TRAIN_SETTINGS, by_mode, data, encoder, make_parser, print_row, rows_of

from common.folds import use_fold  # isort: skip
from goldspan import train_tagger
from goldspan.corpora import Review, score_spans
from goldspan.corpora.notes import muted
from goldspan.corpora.scoring.polarity import score_polarity
from goldspan.train.distill import student
from goldspan.train.tagger.polarity_trainer import PolarityTrainer
from goldspan.train.tagger.start import choose_start
from goldspan.train.tagger.trainer import Trainer
from goldspan.workflows.tagging.training import read_corpus

# Each set's folder, and the fold that leaves it out.
SETS = {
    "languages": {
        "semeval16-restaurant-es": "spanish",
        "semeval16-restaurant-nl": "dutch",
        "semeval16-restaurant-ru": "spanish",
        "dimabsa-restaurant-zh": "dutch",
    },
    "english": {"opener-hotel-en": "hotels", "acos-restaurant": "restaurants"},
}
FOLDERS = {"languages": "languages", "english": "domains"}
LABELLED = by_mode(100, 12)
TEACHERS = by_mode([None, "best", "reviews-best"], [None])


def shuffled(name):
    reviews = read_corpus(data(name)).reviews
    random.Random(0).shuffle(reviews)
    return reviews


def scores_of(tagger, test):
    """Return Feature F1, and the polarity accuracy on those Features that the tagger found."""
    tagged = tagger(test)
    polarity = score_polarity(test, tagged)
    accuracy = polarity.three_classes.accuracy if polarity else ""
    return score_spans(test, tagged).labels["Feature"].f1, accuracy


def characters_per_second(tagger, reviews):
    """Time one core on text that the tagger has not read before."""
    tagger.to("cpu")
    tagger.warm_up()
    began = time.process_time()
    tagger(reviews)
    return round(sum(len(review.text) for review in reviews) / (time.process_time() - began))


def languages(gold, raw, test, device):
    corpus = read_corpus(gold)
    changes = TRAIN_SETTINGS | ({"encoder": encoder(None)} if QUICK else {})
    settings, start = choose_start(corpus, by_mode(None, "none"), changes=changes)
    trainer = Trainer(corpus, settings, raw=lambda: raw, start=start)
    teacher = trainer.run(device=device)
    teacher = PolarityTrainer(teacher, trainer.train, trainer.held_out, start).run()
    with patch.object(student, "FEWEST_TOKENS", 0 if QUICK else student.FEWEST_TOKENS):
        fast = student.FastStudent(trainer, teacher, minutes=60).run()
    speed = characters_per_second(fast, test)
    print_row("  student", *scores_of(fast, test), speed, fast.record.raw.tokens)
    slow = characters_per_second(teacher, test)
    print_row("  teacher", *scores_of(teacher, test), slow)
    print_row("  the student's speed over the teacher's", "", "", speed / slow)


def english(gold, raw, test, device):
    print_row("  no raw text", *scores_of(train_tagger(gold, settings=TRAIN_SETTINGS), test))
    for teacher in TEACHERS:
        tagger = train_tagger(
            gold,
            unlabelled=raw,
            teacher=teacher,
            minutes=60,
            settings=TRAIN_SETTINGS,
            device=device,
        )
        tokens = tagger.record.raw.tokens if tagger.record.raw.used else "dropped"
        print_row(f"  teacher: {teacher or 'itself'}", *scores_of(tagger, test), "", tokens)


def main():
    parser = make_parser(__doc__)
    parser.add_argument("task", choices=SETS)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--raw", type=int, help="Use only so many raw sentences.")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--bundled", action="store_true")
    given = parser.parse_args()
    chosen = {n: fold for n, fold in SETS[given.task].items() if n in (given.sets or [n])}
    for name, fold in rows_of(chosen):
        if not given.bundled:
            use_fold(fold)
        print_row(name, "Feature", "polarity", "chars/s", "raw tokens")
        folder = f"{FOLDERS[given.task]}/{name}"
        train, test = (shuffled(f"{folder}/{part}.jsonl.gz") for part in ("train", "test"))
        raw = [Review(id=each.id, text=each.text) for each in train[LABELLED:][: given.raw]]
        run = languages if given.task == "languages" else english
        with muted():
            run(train[:LABELLED], raw, test, given.device)


if __name__ == "__main__":
    main()
