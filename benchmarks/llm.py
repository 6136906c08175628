"""Measures the language model's client on a local server: `replay`, `quotes` and `speed`.

No language model runs here. `replay` serves Gemma 3's published answers, so it measures how
answers are read and placed, and not the prompt.
"""

import json
import multiprocessing
import random
import time
from collections import Counter
from functools import partial
from itertools import count
from unittest.mock import patch

from harness import by_mode, chosen_parts, data, data_files, print_row, rows_of
from harness.chat_server import ChatServer, completion

from common.quick import scratch  # isort: skip

from goldspan import LanguageModel, read_reviews, score_spans
from goldspan.corpora.notes import keeping
from goldspan.corpora.quotes import place_quotes
from goldspan.train.llm.client import REQUESTS

WHOLE_REVIEWS = {
    "Amazon, home": "domains/dmaste-home/test.jsonl.gz",
    "Chinese restaurants": "languages/dimabsa-restaurant-zh/test.jsonl.gz",
    "IMDb, model-labelled": "imdb/spans-test.jsonl",
}
LATENCY_SECONDS = by_mode(0.2, 0.01)
_caches = count()


def new_model(url, **settings):
    """Return a model whose cache is empty, and is not the user's."""
    folder = scratch(f"cache-{next(_caches)}/llm").parent
    with patch("goldspan.train.llm.cache.cache_folder", lambda: folder):
        return LanguageModel("replay", url, max_requests=10**6, **settings)


def as_published(review, chance=None, again=False):
    """Write a published list of quads as our prompt asks, in the order that the model chose."""
    spans = {}
    for target, category, polarity, opinion in review.meta["answer"]:
        if target != "NULL":
            spans.setdefault((target, "Feature"), {"polarity": polarity, "category": category})
        if opinion != "NULL":
            span = spans.setdefault((opinion, "Opinion"), {"polarity": polarity, "targets": []})
            span["targets"] += [target] * (target != "NULL")
    return {"spans": [{"text": t, "label": label, **s} for (t, label), s in spans.items()]}


def damaged(review, chance, again):
    """Spoil the quotes and the order, add an invented quote, and fail on a fifth of first tries."""
    spans = as_published(review)["spans"]
    for span in spans:
        recased = chance.choice([str.upper, str.lower, str.title])(span["text"])
        span["text"] = " " + recased.replace(" ", chance.choice(["", "  ", "\n"]))
    spans += [{"text": "a purple zeppelin", "label": "Feature"}] * bool(spans)
    chance.shuffle(spans)
    whole = json.dumps({"spans": spans})
    if not again and chance.random() < 0.2:
        limited = 429, {}, {"Retry-After": 0.001}
        return chance.choice([completion(whole[:-9], "length"), "I would rather not.", limited])
    return chance.choice(["```json\n%s\n```", "<think>Hmm {}</think>%s", "Sure! %s Bye."]) % whole


def replay():
    print_row("", "spans", "recovered", "added", "requests", "failed", "F1 before", "F1 after")
    for name, _ in rows_of({"rest16": None, "coursera": None}):
        gold = list(read_reviews(data(f"llm/{name}/gold.jsonl.gz")))
        examples = list(read_reviews(data(f"llm/{name}/train.jsonl.gz")))
        for answer in (as_published, damaged):
            total, files = Counter(), data_files(f"llm/{name}/gemma3-*")[: by_mode(None, 1)]
            for path in files:
                total.update(replay_file(list(read_reviews(path)), answer, examples, gold))
            spans = total["spans"]
            shares = total["recovered"] / spans, total["added"] / spans
            scores = total["before"] / len(files), total["after"] / len(files)
            row = spans, *shares, total[REQUESTS], total["failed"], *scores
            print_row(f"{name}, {answer.__name__}", *row)


def replay_file(published, answer, examples, gold):
    by_text, asked = {review.text: review for review in published}, set()

    def reply(text, body):
        again = text in asked
        asked.add(text)
        return answer(by_text[text], random.Random(text), again)

    categories = sorted({quad[1] for review in published for quad in review.meta["answer"]})
    categories += {c.category for r in examples for c in r.aspect_categories} - set(categories)
    schema = {"labels": ["Feature", "Opinion"], "categories": categories}
    with ChatServer(reply) as server, keeping() as kept:
        found = new_model(server.url, schema=schema, examples=examples).annotate(published)[0]
    wanted, got = places(published), places(found)
    return {
        "spans": len(wanted),
        "recovered": len(wanted & got),
        "added": len(got - wanted),
        REQUESTS: kept.counts[REQUESTS],
        "failed": sum(review.spans is None for review in found),
        "before": score_spans(gold, published).micro.f1,
        "after": score_spans(gold, found).micro.f1,
    }


def places(reviews):
    return {(r.id, s.start, s.end, s.label) for r in reviews for s in r.spans or ()}


def quotes():
    print_row("", "spans", "by order", "and links")
    for name, path in rows_of(WHOLE_REVIEWS):
        right, spans = Counter(), 0
        for review in read_reviews(data(path)):
            wanted = [(span.start, span.end) for span in review.spans]
            words = [review.text[start:end] for start, end in wanted]
            links = [(each.target, each.opinion) for each in review.links or ()]
            spans += len(wanted)
            for way, pairs in enumerate(([], links)):
                right[way] += len(set(wanted) & set(place_quotes(review.text, words, pairs)))
        print_row(name, spans, right[0] / spans, right[1] / spans)


def speed():
    import openai

    published = list(read_reviews(data("llm/rest16/gemma3-27b-10shot-seed0.jsonl.gz")))
    by_text = {review.text: review for review in published[: by_mode(200, 8)]}
    reviews = list(by_text.values())
    settings = {
        "schema": {"labels": ["Feature", "Opinion"]},
        "examples": data("llm/rest16/train.jsonl.gz"),
    }
    server = ChatServer(lambda text, _: time.sleep(LATENCY_SECONDS) or as_published(by_text[text]))
    # In a process of its own, so that the CPU time is the client's.
    process = multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True)
    process.start()

    def measure(name, run):
        run(reviews[:1])
        wall, cpu = time.perf_counter(), time.process_time()
        run(reviews[1:])
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print_row(name, (len(reviews) - 1) / wall, 1000 * cpu / (len(reviews) - 1))

    def plain_loop(client, before, reviews):
        for review in reviews:
            messages = [*before, {"role": "user", "content": json.dumps({"review": review.text})}]
            client.chat.completions.create(model="replay", messages=messages)

    print_row("", "reviews/s", "CPU ms")
    with keeping():
        before = new_model(server.url, **settings).estimate(reviews).prompt[:-1]
        client = openai.OpenAI(base_url=server.url, api_key="none")
        measure("a plain openai loop", partial(plain_loop, client, before))
        for concurrency in (1, 4, 16):
            model = new_model(server.url, concurrency=concurrency, **settings)
            measure(f"goldspan, {concurrency} at a time", model.annotate)
        measure("goldspan, from the cache", model.annotate)
    process.terminate()


if __name__ == "__main__":
    for part in chosen_parts(__doc__, replay, quotes, speed):
        part()
