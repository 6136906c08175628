"""A rare label of the user's own is learned from its description too."""

import goldspan
from goldspan.corpora.schema import load_schema
from goldspan.train.categories.term_swaps import swap_terms

from ...invented import parse

LABELS = {
    "Room": "the guest's room and what is in it",
    "Food": {"is": "food and drink", "examples": ["pad thai"]},
    "Opinion": "",
}
LINES = [
    *(
        f"We came on day {word}. The [Room {term}] was [Opinion {word}]."
        for term in ("room", "bed", "bathroom")
        for word in ("great", "awful", "fine", "lovely")
    ),
    "Sadly the [Food breakfast] at 555-0142 was [Opinion awful].",
    "The [Food dinner] at 555-0199 was [Opinion great].",
]
GOLD = [parse(f"g{number}", line) for number, line in enumerate(LINES)]


def marks(review):
    return [(review.text[span.start : span.end], span.label) for span in review.spans]


def test_a_swap_is_one_sentence_whose_other_spans_keep_their_words():
    made = swap_terms(GOLD, load_schema({"labels": LABELS}).labels)
    assert {("pad thai", "Food"), ("bedroom", "Room")} <= {marks(each)[0] for each in made}
    assert {marks(each)[1][0] for each in made} <= {"great", "awful", "fine", "lovely"}
    assert not any("We came" in each.text or "hotel" in each.text for each in made)


def test_labels_whose_descriptions_do_not_fit_the_gold_get_no_swaps():
    gold = [parse("g", line.replace("Room", "Praise").replace("Food", "Gripe")) for line in LINES]
    labels = {"Praise": "what is liked", "Gripe": "what is complained of"}
    assert swap_terms(gold, load_schema({"labels": labels}).labels) == []


def test_a_label_with_two_spans_is_learned_and_no_number_leaks():
    tagger = goldspan.train_tagger(
        GOLD, dev=[parse("d", "A [Opinion dirty] [Room room].")], schema={"labels": LABELS}
    )
    found = marks(tagger("The soup was cold, but the bedroom was great."))
    assert {("soup", "Food"), ("bedroom", "Room")} <= set(found)
    assert tagger.record.train_reviews == len(GOLD)
    assert not any("555" in word for word in tagger.featurizer.word_ids)
