"""How often a Feature gets the right label from a schema's names and descriptions alone."""

from harness import data_files, make_parser

from goldspan import load_schema, read_reviews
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


def measure(name, labels, part, encoder):
    reviews = list(read_reviews(data_files(f"domains/{name}/{part}.jsonl.gz")))
    wanted = {entity: label for label, (_, covered) in labels.items() for entity in covered.split()}
    schema = load_schema({"labels": {label: told for label, (told, _) in labels.items()}})

    def right_label(span):
        return wanted.get(span.category.lower().replace("#", " ").split()[0])

    spans = [span for review in reviews for span in review.spans or () if span.category]
    english = [review for review in reviews if language_of(review) == ENGLISH]
    relabelled = Relabeller(schema, encoder=encoder)(english)
    given = [span for review in relabelled for span in review.spans or () if span.category]
    right = sum(span.label == right_label(span) for span in given)
    due = sum(right_label(span) is not None for span in spans)
    figures = (right / max(len(given), 1), right / max(due, 1), 2 * right / (len(given) + due or 1))
    cells = [name, ", ".join(labels), f"{len(spans):,}", *(f"{each:.2f}" for each in figures)]
    print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("--part", choices=["test", "train"], default="test")
    parser.add_argument("--encoder", action="store_true", help="as for a tagger with an encoder")
    arguments = parser.parse_args()
    print("| Set | Labels | Features | Precision | Recall | F1 |\n|---|---|---|---|---|---|")
    for name, labels in SCHEMAS:
        measure(name, labels, arguments.part, arguments.encoder)
