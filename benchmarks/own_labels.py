"""How often a Feature gets the right label from a schema's names and descriptions alone.

With --trained: the F1 of a tagger that learns such labels from a few sentences.
"""

import random
from statistics import mean

from harness import data_files, make_parser

from goldspan import Review, Span, load_schema, read_reviews, tag, train_tagger
from goldspan.corpora import score_spans
from goldspan.syntax.language import ENGLISH, language_of
from goldspan.train.categories.own_labels import Relabeller

# For each set, each label's description and the entities of the set's categories that it covers.
SCHEMAS = [
    (
        "oats-hotel",
        {
            "Room": ("the guest's room and what is in it", "rooms room_amenities"),
            "Staff": ("the people who work there", "service"),
            "Food": ("food and drink, breakfast and the restaurant", "food_drinks"),
            "Location": ("where the hotel is and what is nearby", "location"),
        },
    ),
    (
        "oats-hotel",
        {
            "Breakfast": ("food and drink", "food_drinks"),
            "Facilities": ("pool, gym, parking and other shared facilities", "facilities"),
        },
    ),
    (
        "acos-restaurant",
        {
            "Food": ("the dishes and how they taste", "food"),
            "Drinks": ("wine, beer and other drinks", "drinks"),
            "Staff": ("the people who work there", "service"),
        },
    ),
    (
        "memd-restaurant",
        {
            "Drinks": ("what there is to drink", "drinks"),
            "Atmosphere": ("decor, music and mood", "ambience"),
        },
    ),
    (
        "memd-laptop",
        {
            "Screen": ("the display", "display"),
            "Battery": ("battery life and charging", "battery"),
            "Keyboard": ("the keys and the trackpad", "keyboard mouse"),
            "Software": ("the operating system and programs", "os software"),
        },
    ),
    (
        "memd-laptop",
        {
            "Support": ("customer service and warranty", "support warranty"),
            "Audio": ("speakers, sound and camera", "multimedia_devices"),
            "Storage": ("disks and memory", "hard_disc memory"),
        },
    ),
    (
        "memd-clothing",
        {"Shoes": ("footwear", "shoes"), "Trousers": ("jeans, pants and shorts", "bottom")},
    ),
    (
        "oats-coursera",
        {
            "Teacher": ("the people who teach", "faculty"),
            "Assignments": ("homework, quizzes and exams", "assignments grades"),
        },
    ),
]


# The fold that leaves out the domain of some of those, by their place in the list.
TRAINED = {0: "hotels", 6: "hotels", 2: "restaurants", 7: "restaurants"}


def right_label(span, labels):
    entity = span.category and span.category.lower().replace("#", " ").split()[0]
    return next((name for name, (_, covered) in labels.items() if entity in covered.split()), None)


def with_own_labels(name, part, labels, count):
    reviews = list(read_reviews(data_files(f"domains/{name}/{part}.jsonl.gz")))
    random.Random(0).shuffle(reviews)
    for review in reviews[:count]:
        spans = [
            Span(span.start, span.end, label)
            for span in review.spans
            if (label := "Opinion" if span.label == "Opinion" else right_label(span, labels))
        ]
        marked = [*labels, "Opinion"]
        yield Review(id=review.id, text=review.text, language="en", spans=spans, marked=marked)


def measure_trained(name, labels, fold):
    from common.folds import use_fold

    use_fold(fold)
    schema = {"labels": {label: told for label, (told, _) in labels.items()} | {"Opinion": ""}}
    train, test = (list(with_own_labels(name, part, labels, 600)) for part in ("train", "test"))
    answers = [tag(test, model="reviews", schema=schema, workers=1)]
    for size in (30, 100):
        for given in (None, schema):
            tagger = train_tagger(train[:size], schema=given, settings={"polarity": False})
            answers.append(tagger(test))
    scores = [score_spans(test, each).labels for each in answers]
    means = [mean(each[n].f1 if n in each else 0 for n in labels) for each in scores]
    print(f"| {name} | {', '.join(labels)} | {' | '.join(f'{each:.2f}' for each in means)} |")


def measure(name, labels, part, encoder):
    reviews = list(read_reviews(data_files(f"domains/{name}/{part}.jsonl.gz")))
    schema = load_schema({"labels": {label: told for label, (told, _) in labels.items()}})
    spans = [span for review in reviews for span in review.spans or () if span.category]
    english = [review for review in reviews if language_of(review) == ENGLISH]
    relabelled = Relabeller(schema, encoder=encoder)(english)
    given = [span for review in relabelled for span in review.spans or () if span.category]
    right = sum(span.label == right_label(span, labels) for span in given)
    due = sum(right_label(span, labels) is not None for span in spans)
    figures = (right / max(len(given), 1), right / max(due, 1), 2 * right / (len(given) + due or 1))
    cells = [name, ", ".join(labels), f"{len(spans):,}", *(f"{each:.2f}" for each in figures)]
    print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("--part", choices=["test", "train"], default="test")
    parser.add_argument("--encoder", action="store_true", help="as for a tagger with an encoder")
    parser.add_argument("--trained", action="store_true", help="needs the folds' models")
    arguments = parser.parse_args()
    if arguments.trained:
        print("| Set | Labels | No gold | 30 | with the schema | 100 | with the schema |")
        for place, fold in TRAINED.items():
            measure_trained(*SCHEMAS[place], fold)
    else:
        print("| Set | Labels | Features | Precision | Recall | F1 |\n|---|---|---|---|---|---|")
        for name, labels in SCHEMAS:
            measure(name, labels, arguments.part, arguments.encoder)
