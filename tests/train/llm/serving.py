"""What the tests of the language model share: a server, and a model that knows a few words."""

import re
import runpy
from pathlib import Path

import goldspan

_SERVER = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/harness/chat_server.py"))
ChatServer, completion, review_in = map(_SERVER.get, ("ChatServer", "completion", "review_in"))
TEXTS = [f"In room {number} the bed sags." for number in range(30)]


def sensible(text, body=None):
    """Answer that each bed sags."""
    spans = [
        {"text": "bed", "label": "Feature", "polarity": "negative"},
        {"text": "sags", "label": "Opinion", "polarity": "negative", "targets": ["bed"]},
    ]
    return {"spans": spans * len(re.findall("bed sags", text))}


def error(status, message, headers=None, **fields):
    return status, {"error": {"message": message, **fields}}, headers or {}


def ask(server, texts, **settings):
    model = goldspan.LanguageModel("tiny", server.url, **settings)
    return model.annotate([goldspan.Review(id=str(n), text=t) for n, t in enumerate(texts)])[0]


def words(review):
    return None if review.spans is None else [review.text[s.start : s.end] for s in review.spans]
