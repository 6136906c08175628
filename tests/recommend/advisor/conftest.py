import json
import random

import pytest

from goldspan.workflows.recommend.fit import fit_recommender

ASPECTS = ("music", "acting", "visuals", "plot")
WORDS = {"positive": "superb", "negative": "dreadful", "neutral": "there"}


def invent(user, item, rating, verdicts, extra=""):
    """A tagged record, which keeps its verdicts in `meta` for tests to count."""
    text, spans, links = "", [], []
    for aspect, polarity in verdicts.items():
        start = len(text) + 4
        text += f"The {aspect} is {WORDS[polarity]}"
        spans.append({"start": start, "end": start + len(aspect), "label": "Feature"})
        spans[-1]["polarity"] = polarity
        if polarity != "neutral":
            links.append({"target": len(spans) - 1, "opinion": len(spans), "polarity": polarity})
            spans.append({"start": len(text) - len(WORDS[polarity]), "end": len(text)})
            spans[-1]["label"] = "Opinion"
        text += f", says {user} of {item}. "
    return {
        "id": f"{user}-{item}",
        "user": user,
        "item": item,
        "title": f"Film {item[1:]}",
        "rating": rating,
        "text": text + extra,
        "spans": spans,
        "links": links,
        "meta": {"verdicts": verdicts},
    }


@pytest.fixture(scope="session")
def records():
    """Each user cares for one aspect, and prefers the items that are good at it.

    Reviewers praise the gore of i00 and fault that of i04. That of i08 is not tagged.
    """
    chance, found = random.Random(0), []
    for user in range(48):
        own = [item for item in range(24) if item % 4 == user % 4]
        for item in sorted({*chance.sample(own, 4), *chance.sample(range(24), 3)}):
            verdicts = {
                aspect: "positive"
                if item % 4 == number and chance.random() < 0.85
                else chance.choice(["negative", "negative", "neutral"])
                for number, aspect in enumerate(ASPECTS)
                if number == user % 4 or chance.random() < 0.2
            }
            verdicts |= {0: {"gore": "positive"}, 4: {"gore": "negative"}}.get(item, {})
            rating = chance.choice([4, 5, 5, 3] if item in own else [1, 2, 4])
            extra = "Buckets of gore." * (item == 8)
            found.append(invent(f"u{user:02}", f"i{item:02}", rating, verdicts, extra))
    return found


@pytest.fixture(scope="session")
def corpus(records, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "tagged.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture(scope="session")
def folder(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "recommender"
    fit_recommender(corpus, path)
    return path
