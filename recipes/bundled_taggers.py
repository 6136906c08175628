"""Trains the bundled taggers: a teacher on an encoder, and then its fast student.

    python recipes/bundled_taggers.py english         # reviews-best and reviews
    python recipes/bundled_taggers.py multilingual    # reviews-multilingual
    python recipes/bundled_taggers.py movie           # movie

It prints each model's scores as JSON. A run takes about five minutes on a GPU, and most of a day on
two cores, or minutes `--without teacher`. With --fold or --without, the models go to
build/recipes/folds and replace none.
"""

import json
import random

from common.arguments import make_parser
from common.folds import FOLDER, FOLDS
from common.quick import by_mode, encoder, output
from joint import sets
from joint.bundle import save_bundle
from joint.families import Films, Reviews
from joint.scoring import add_record, score, tag
from joint.training import Part, Plan, train_jointly
from joint.untidy import untidy, with_other_nouns
from msgspec.structs import replace

from goldspan.nets.devices import choose_device
from goldspan.train.bundled_models import BUNDLED_MODELS, MOVIE, MULTILINGUAL, REVIEWS, REVIEWS_BEST
from goldspan.train.settings import choose_settings
from goldspan.train.tagger.polarity_trainer import PolarityTrainer

TEACHER = {
    "features": "case",
    "rules": None,
    "vectors": None,
    "encoder_layers": 10,
    "dropout": 0.1,
    "learning_rate": 2e-3,
    "batch_tokens": 4096,
    "epochs": 2,
    "polarity_heads": 1,
    "polarity_layers": 0,
    "polarity_dropout": 0.1,
}
STUDENT = {
    "vocabulary": 10_000,
    "dropout": 0.1,
    "word_dropout": 0.3,
    "learning_rate": 6e-3,
    "batch_tokens": 4096,
    "epochs": 7,
    "polarity_dropout": 0.1,
}
QUICK = by_mode({}, {"epochs": 1})
ROBERTA, XLM_ROBERTA = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
# The name and the own settings of each family's teacher, and of its student if it has one.
FAMILIES = {
    "english": ((REVIEWS_BEST, {"encoder": ROBERTA}), (REVIEWS, {"rules": "generic"})),
    "multilingual": ((MULTILINGUAL, {"encoder": XLM_ROBERTA, "epochs": 3}), None),
    "movie": (
        (None, {"encoder": ROBERTA}),
        (
            MOVIE,
            {
                "rules": "movie",
                "vocabulary": 16_000,
                "epochs": 6,
                "dropout": 0.05,
                "polarity_reach": 12,
            },
        ),
    ),
}
ABLATIONS = ("guidelines", "adapter", "teacher", "swaps")


def silver_parts(trained, data, chance):
    """Raw reviews with the teacher's spans, polarity and links."""
    parts, films = [], isinstance(data, Films)
    for guideline, reviews in data.raw(chance).items():
        tagged, marked = tag(trained.following(guideline), reviews), data.marked(guideline)
        for review in tagged:
            review.marked = marked
            if len(marked) < len(data.labels):
                review.spans, review.links = [s for s in review.spans if s.label in marked], None
        # The teacher has read the capitals and quotes that the student must learn to do without.
        cut = int(len(tagged) * 0.6)
        typed = untidy(tagged[cut:], chance, lower=0.8 if films else 0.3, slang=0.2)
        parts += [Part(tagged[:cut], guideline, adapt=True), Part(typed, guideline)]
    return [part for part in parts if part.reviews]


def with_gold_polarity(tagger, data, seed):
    """Learn polarity again from the labelled reviews alone, which is better on the dev split."""
    settings = {"polarity_pretrained": False, "polarity_rate": 5e-3, "polarity_reach": 20}
    tagger.featurizer.settings = replace(tagger.settings, polarity_epochs=by_mode(6, 1), **settings)
    tagger = PolarityTrainer(tagger, data.train["movie-spans"], data.dev).run(seed)
    # Reading fewer words around a span than in training is faster, and as accurate.
    tagger.featurizer.settings = replace(tagger.settings, polarity_reach=12)
    return tagger


def main():
    parser = make_parser(__doc__)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("--fold", choices=FOLDS, help="leave these sets out, and score on them")
    parser.add_argument("--without", choices=ABLATIONS, help="leave out one part of the method")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    chance, films = random.Random(asked.seed), asked.family == "movie"
    data = Films() if films else Reviews(asked.fold, multilingual=asked.family == "multilingual")
    trial = "-without-".join(filter(None, (asked.fold, asked.without)))

    def train(name, parts, plan):
        trained = train_jointly(parts, list(data.labels), plan, choose_device(), asked.seed)
        scores = score(trained, data)  # Before the record, which names the languages it reads.
        print(json.dumps({name or "teacher": scores}, indent=1))
        add_record(trained, data, asked.seed)
        if name == MOVIE:
            trained.tagger = with_gold_polarity(trained.tagger, data, asked.seed)
        if name:
            save_bundle(trained, output(FOLDER / trial / name if trial else BUNDLED_MODELS[name]))
        return trained

    parts, ((name, own), student) = data.parts(chance), FAMILIES[asked.family]
    if asked.without == "guidelines":
        parts, student = [Part(part.reviews, sets.DEFAULT) for part in parts], None
    own = own | {"encoder": encoder(own["encoder"])}
    settings = choose_settings("best", changes=TEACHER | own | QUICK)
    if asked.without != "teacher":
        teacher = train(name, parts, Plan(settings, rank=0 if asked.without == "adapter" else 16))
        parts += silver_parts(teacher, data, chance) if student else []
    if student:
        name, own = student
        if not films and asked.without != "swaps":
            parts = [
                p if p.adapt else Part(with_other_nouns(p.reviews, chance), p.guideline)
                for p in parts
            ]
        settings = choose_settings("fast", changes=STUDENT | own | QUICK)
        train(name, parts, Plan(settings, polarity_share=0.4, polarity_tokens=12_000))


if __name__ == "__main__":
    main()
