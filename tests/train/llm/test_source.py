import json
import signal
import threading

import pytest

import goldspan
from goldspan import Link, read_reviews
from goldspan.corpora.quotes import NOT_IN_TEXT
from goldspan.train.llm.client import REQUESTS
from goldspan.train.llm.source import CAPPED, FAILED

from .serving import TEXTS, ask, completion, review_in, sensible, words


@pytest.fixture
def reviews(tmp_path):
    path = tmp_path / "reviews.txt"
    path.write_text("\n".join(TEXTS[:6]))
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "silver.jsonl"


def test_label_says_what_it_sends_and_counts_what_it_lost(cli, serve, reviews, out):
    def reply(text, body):
        if text == TEXTS[1]:
            return completion(None, refusal="No.")
        return {"spans": [*sensible(text)["spans"], {"text": "sofa", "label": "Feature"}]}

    server = serve(reply)
    options = "--llm-url", server.url, "--max-requests", 7, "--llm-concurrency", 1, "--json"
    result = cli("label", reviews, "-o", out, "--llm", "tiny", "--set", "seed=3", *options)
    assert f"tiny at {server.url.removesuffix('/v1')}: 6 requests," in result.stderr
    summary, silver = json.loads(result.stdout), list(read_reviews(out))
    assert [words(review) and 1 for review in silver] == [1, None, 1, 1, 1, None]
    assert [summary["notes"][each] for each in (FAILED, CAPPED, NOT_IN_TEXT, REQUESTS)] == [
        1,
        1,
        4,
        7,
    ]
    assert summary["empty"] == 0 and server.bodies[0]["seed"] == 3
    assert {span.source for span in silver[0].spans} == {"llm:tiny"}
    assert (silver[0].marked, silver[0].links) == (["Feature", "Opinion"], [Link(0, 1, "negative")])


def test_a_model_that_fails_is_not_said_to_have_labelled(cli, serve, reviews, out):
    server = serve(lambda text, _: sensible(text) if text == TEXTS[0] else "I cannot help.")
    said = cli("label", reviews, "-o", out, "--llm", "tiny", "--llm-url", server.url).stderr
    assert "Labelled 1 of 6 reviews" in said and said.count("'I cannot help.'") == 1


def test_a_dry_run_shows_a_prompt_and_sends_nothing(cli, serve, reviews, out, monkeypatch):
    monkeypatch.setenv("GOLDSPAN_LLM_URL", (server := serve()).url)
    result = cli("label", reviews, "-o", out, "--llm", "tiny", "--dry-run", "--max-requests", 4)
    assert "- Opinion: the shortest" in result.stdout and TEXTS[0] in result.stdout
    assert "4 requests," in result.stderr and "--max-requests): 2" in result.stderr
    assert not server.bodies and not out.exists()


def test_mistakes_cost_nothing(cli, serve, reviews, out, tmp_path):
    server, bad = serve(), tmp_path / "bad.jsonl"
    llm = "--llm", "tiny", "--llm-url", server.url
    bad.write_text("".join(f'{{"text": "Fine {n}."}}\n' for n in range(4100)) + "{")
    assert "line 4101" in cli("label", bad, "-o", out, *llm, code=1).stderr
    assert "need --llm" in cli("label", reviews, "-o", out, *llm[2:], code=2).stderr
    assert "not both" in cli("label", reviews, "-o", out, *llm, "--rules", "generic", code=2).stderr
    out.write_text('{"text": "A bed.", "spans": [{"text": "bed", "label": "Feature"}]}')
    assert "input" in cli("label", reviews, "-o", out, *llm, "--examples", out, code=1).stderr
    assert not server.bodies


def test_an_invalid_answer_is_asked_for_again_with_its_fault(serve):
    answers = [sensible(TEXTS[0]), {"spans": [{"text": "bed", "label": "Bed"}]}, "Hello!"]
    server = serve(lambda *_: answers.pop())
    assert words(ask(server, TEXTS[:1])[0]) == ["bed", "sags"]
    assert "'Bed' is not a label" in server.bodies[2]["messages"][-1]["content"]


def test_a_long_review_goes_in_parts_and_needs_them_all(serve):
    text = " ".join(TEXTS * 4)
    server = serve()
    [review] = ask(server, [text])
    assert len(server.bodies) == 3 and words(review) == ["bed", "sags"] * 120
    assert review.links == [Link(at, at + 1, "negative") for at in range(0, 240, 2)]
    assert len({span.start for span in review.spans}) == 240
    server.reply = lambda *_: "No."
    assert list(map(words, ask(server, [text + " Bye.", " "]))) == [None, []]


def test_the_answer_is_no_longer_a_persons(serve, out):
    person = {"v": 1, "id": "1", "text": TEXTS[0], "annotator": "ann", "spans": []}
    schema = {"labels": ["Feature"]}
    server = serve(lambda *_: {"spans": [{"text": "bed", "label": "Feature"}]})
    goldspan.label([person], out, llm="tiny", llm_url=server.url, schema=schema)
    [review] = read_reviews(out)
    assert (review.annotator, review.marked, words(review)) == (None, ["Feature"], ["bed"])


def test_it_feeds_aspects_like_any_source(serve):
    model = goldspan.LanguageModel("tiny", serve().url)
    tagged = list(goldspan.Tagging(model=model)(list(goldspan.as_reviews(TEXTS[:3]))))
    assert [review.spans[0].polarity for review in tagged] == ["negative"] * 3


def test_a_round_pays_only_for_its_sample(serve):
    server = serve()
    chosen = goldspan.choose_reviews(goldspan.LanguageModel("tiny", server.url), TEXTS, 5)
    assert [words(review) for review in chosen] == [["bed", "sags"]] * 5
    assert len(server.bodies) == 5


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes(serve, start, reviews, out, tmp_path, monkeypatch, stop):
    hanging, released = threading.Event(), threading.Event()

    def reply(text, body):
        if text == TEXTS[3]:
            hanging.set()
            released.wait()
        return sensible(text)

    server = serve(reply)
    command = ["-m", "goldspan", "label", reviews, "-o", out, "--llm", "tiny"]
    command += ["--llm-url", server.url, "--llm-concurrency", "1"]
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with start(*command) as run:
        try:
            assert hanging.wait(120)
            run.send_signal(stop)
            assert run.wait(60) == -stop
        finally:
            released.set()
    monkeypatch.setattr("goldspan.train.llm.cache.cache_folder", lambda: tmp_path / "goldspan")
    goldspan.label(reviews, out, llm="tiny", llm_url=server.url)
    assert sorted(map(review_in, server.bodies[4:])) == TEXTS[3:6]
    assert all(review.spans for review in read_reviews(out))
