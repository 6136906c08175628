import json
import threading
import time
from email.utils import formatdate

import pytest

from goldspan import GoldspanError, LanguageModel
from goldspan.train.llm.address import find_address
from goldspan.train.llm.protocol import seconds_to_wait

from .serving import TEXTS, ChatServer, ask, completion, error, review_in, sensible, words

KEY = "sk-invented-0123456789"
SAGS = ["bed", "sags"]


def failing_first(count, failure):
    replies = [failure] * count
    return lambda text, body: replies.pop() if replies else sensible(text)


def test_a_request_asks_for_structured_output_about_one_review(serve):
    server = serve()
    ask(server, TEXTS[:2], parameters={"seed": 1, "max_completion_tokens": 99})
    assert sorted(map(review_in, server.bodies)) == TEXTS[:2]
    body = server.bodies[0]
    assert (body["model"], body["temperature"], body["seed"]) == ("tiny", 0, 1)
    assert [body[name] for name in body if name.startswith("max_")] == [99]
    span = body["response_format"]["json_schema"]["schema"]["properties"]["spans"]["items"]
    assert span["properties"]["label"]["enum"] == ["Feature", "Opinion"]
    assert span["required"] == [*span["properties"]] and span["additionalProperties"] is False


@pytest.mark.parametrize(
    ("refuses", "complaint", "refusals"),
    [
        ('"temperature"', "Unsupported value: 'temperature' does not support 0.", 1),
        ('"max_tokens"', "'max_tokens' is not supported. Use 'max_completion_tokens'.", 1),
        ('"max_', "You requested 5000 tokens (900 in the messages, 4100 in the completion)", 2),
        ('"json_schema"', "This response_format type is unavailable now", 1),
        ('"response_format"', "Bad request", 2),
        ('"json_schema"', "json_schema is not supported with the model tiny", 1),
        ('"system"', "System role not supported", 1),
    ],
)
def test_what_a_server_refuses_is_left_out_from_then_on(serve, refuses, complaint, refusals):
    server = serve(lambda t, b: error(400, complaint) if refuses in json.dumps(b) else sensible(t))
    for _ in range(2):
        assert list(map(words, ask(server, TEXTS[:6]))) == [SAGS] * 6
        assert len(server.bodies) == 6 + refusals


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (error(401, f"Incorrect key {KEY[:12]}***"), "refused the key"),
        (error(403, f"{KEY} may not"), r"403: \[key\] may not"),
        (error(403, f"{KEY[:14].upper()}... may not"), r"403: \[key\] may not"),
        ((400, [{"error": {"message": "API key not valid."}}], {}), "refused the key"),
        (error(400, "Unrecognized argument: seed"), "Change or leave out --set seed"),
        (error(404, "no such model"), "404: no such model. Check --llm"),
        ((400, {"detail": "tiny is unknown"}, {}), "400: tiny is unknown. Check --llm"),
        (error(429, "No credit", code="insufficient_quota"), "No credit .* Check your account"),
        (error(429, "Daily limit", {"Retry-After": 9000}), "wait 9,000 s"),
    ],
)
def test_an_error_that_all_would_meet_ends_the_run_at_once(serve, failure, message):
    server = serve(lambda *_: failure)
    with pytest.raises(GoldspanError, match=message) as raised:
        ask(server, TEXTS, key=KEY, parameters={"seed": 1})
    assert len(server.bodies) == 1 and KEY[:12] not in str(raised.value)


def test_a_server_that_is_gone_or_always_fails_is_an_error(serve):
    with ChatServer(sensible) as gone:
        pass
    with pytest.raises(GoldspanError, match="cannot be reached"):
        ask(gone, TEXTS)
    for texts, requests in ((TEXTS, 9), (TEXTS[:1], 3)):
        server = serve(lambda *_: (200, "<html>", {}))
        with pytest.raises(GoldspanError, match="no chat completion"):
            ask(server, texts)
        assert len(server.bodies) == requests


def test_a_failure_on_one_review_leaves_only_that_unlabelled(serve):
    failures = {TEXTS[0]: error(500, "Oops"), TEXTS[2]: error(400, "the content filter said no")}
    server = serve(lambda text, body: failures.get(text) or sensible(text))
    assert list(map(words, ask(server, TEXTS[:4]))) == [None, SAGS, None, SAGS]
    del failures[TEXTS[0]], server.bodies[:]
    assert list(map(words, ask(server, TEXTS[:4]))) == [SAGS, SAGS, None, SAGS]
    assert len(server.bodies) == 1


def test_retry_after_is_respected(serve):
    times, reply = [], failing_first(1, error(429, "Slow down", {"Retry-After": 0.3}))
    server = serve(lambda *request: times.append(time.monotonic()) or reply(*request))
    assert list(map(words, ask(server, TEXTS[:5]))) == [SAGS] * 5
    assert min(times[1:]) >= times[0] + 0.3
    assert 50 < seconds_to_wait({"retry-after": formatdate(time.time() + 100, usegmt=True)}) <= 100


def test_requests_run_side_by_side(serve):
    together = threading.Barrier(3, timeout=30)
    server = serve(lambda text, _: (len(server.bodies) > 1 and together.wait(), sensible(text))[1])
    assert list(map(words, ask(server, TEXTS[:7], concurrency=3))) == [SAGS] * 7


def test_the_cap_counts_retries_and_a_rerun_pays_only_for_the_rest(serve):
    server = serve(failing_first(2, error(503, "Busy")))
    reviews = ask(server, TEXTS, max_requests=12, concurrency=16)
    assert (len(server.bodies), sum(each.spans is not None for each in reviews)) == (12, 10)
    assert list(map(words, ask(server, TEXTS))) == [SAGS] * 30
    assert len(server.bodies) == 32


def test_the_cache_is_private_and_tells_requests_apart(serve, cache_folder):
    server = serve()
    for settings in ({}, {}, {"parameters": {"seed": 1}}, {"schema": {"guideline": "Be brief."}}):
        ask(server, TEXTS[:1] * 2, **settings)
    assert len(server.bodies) == 3 and cache_folder.stat().st_mode & 0o077 == 0
    for file in cache_folder.rglob("*.json"):
        file.write_bytes(file.read_bytes()[:20])
    assert words(ask(server, TEXTS[:1])[0]) == SAGS


def test_a_model_that_reasons_is_given_room(serve):
    cut_off = completion("", "length", reasoning="Hmm")
    server = serve(lambda text, body: cut_off if body["max_tokens"] < 5000 else sensible(text))
    assert list(map(words, ask(server, TEXTS[:5], concurrency=1))) == [SAGS] * 5
    assert len(server.bodies) == 6


def test_an_echoed_key_is_not_stored_or_sent_on(serve, cache_folder):
    server = serve(lambda *_: f"Your key is {KEY}")
    ask(server, TEXTS[:1], key=KEY)
    stored = "".join(file.read_text() for file in cache_folder.rglob("*.json"))
    assert "Your key is" in stored and KEY not in stored + json.dumps(server.bodies)
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"


def test_openai_settings_go_only_to_their_own_server(serve, monkeypatch):
    own, other = serve(), serve()
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Secret: {KEY}\nauthorization: {KEY}")
    monkeypatch.setenv("OPENAI_BASE_URL", own.url)
    ask(other, TEXTS[:1])
    assert KEY not in repr(other.headers) and "authorization" not in other.headers[0]
    assert (find_address(None, None).url, find_address(None, None).key) == (own.url, KEY)


def test_text_follows_no_redirect_and_no_proxy(serve, monkeypatch):
    elsewhere = serve()
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, elsewhere.url.removesuffix("/v1"))
    server = serve(lambda *_: (307, {}, {"Location": f"{elsewhere.url}/chat/completions"}))
    with pytest.raises(GoldspanError, match="redirects"):
        ask(server, TEXTS)
    assert (len(server.bodies), elsewhere.bodies) == (1, [])


@pytest.mark.parametrize(
    ("url", "message"),
    [
        (None, "No address"),
        ("http://me:{key}@{host}", "password"),
        ("http://{host}?key={key}", "query"),
        ("{host}", "must be a URL"),
        ("http://127.0.0.1:{key}/v1", "must be a URL"),
    ],
)
def test_a_bad_address_is_refused_and_not_repeated(serve, monkeypatch, url, message):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(GoldspanError, match=message) as raised:
        LanguageModel("tiny", url and url.format(key=KEY, host=serve().url[len("http://") :]))
    assert KEY not in str(raised.value)
