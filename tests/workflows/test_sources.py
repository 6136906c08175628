"""A user's own class goes wherever a pack or a tagger does."""

import pickle
import re
import threading
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import goldspan
from goldspan import GoldspanError, Labeller, Link, Review, Span, SpanSource, Tagging
from goldspan.annotate.rounds.store import Round
from goldspan.annotate.selection_source import RANDOM, UNCERTAIN, draw_of
from goldspan.corpora import shards, write_reviews
from goldspan.syntax.tokens import tokenize
from goldspan.train.spans.confidence import span_marginals
from goldspan.workflows.runtime import pools

from ..invented import SMALL

PARTS = ["bed", "shower", "balcony", "lobby"]


class Parts(SpanSource):
    labels = ["Feature"]  # noqa: RUF012

    def label(self, reviews):
        for review in reviews:
            found = re.finditer("|".join(PARTS), review.text)
            yield [Span(*match.span(), "Feature") for match in found]


def answering(answer, **members):
    """A source that gives `answer(review)` for each review."""
    members = {"labels": ["Feature", "Opinion"]} | members
    label = {"label": lambda self, reviews: [answer(review) for review in reviews]}
    return type("Own", (SpanSource,), label | members)()


def stays(count=40):
    """Guests like the even hotels, and say so of one part."""
    return [
        Review(
            id=f"r{n}",
            text=f"On night {n} the {PARTS[n // 2 % 4]} was {'terrible' if n % 2 else 'great'}.",
            user=f"u{n // 5}",
            item=f"h{n % 6}",
            rating=1 if n % 2 else 5,
        )
        for n in range(count)
    ]


def words(review):
    return [review.text[span.start : span.end] for span in review.spans]


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "_SHARD_REVIEWS", 10)
    write_reviews(stays(), tmp_path / "stays.jsonl")
    return tmp_path / "stays.jsonl"


@pytest.mark.parametrize("make", [lambda: Labeller("restaurant"), goldspan.load])
def test_packs_and_taggers_are_sources(make, tmp_path):
    source, given = make(), [Review(id="1", text="The music was great.")]
    [review] = source.label(given)
    assert isinstance(source, SpanSource) and review.marked == source.labels
    assert review.spans and all(0 < span.confidence <= 1 for span in review.spans)
    assert source.digest() == make().digest() != Labeller("laptop").digest()
    source.save(tmp_path / "saved")
    assert list(Tagging.load(tmp_path / "saved")(given)) == [review]


def test_label_and_tag_write_the_same_on_any_number_of_workers(path, tmp_path):
    summary = goldspan.label(path, tmp_path / "a.jsonl", Parts(), workers=1)
    goldspan.tag(path, tmp_path / "b.jsonl", model=Parts(), workers=2)
    assert (tmp_path / "a.jsonl").read_bytes() == (tmp_path / "b.jsonl").read_bytes()
    first = next(goldspan.read_reviews(tmp_path / "a.jsonl"))
    assert (summary.spans, summary.notes) == ({"Feature": 40}, {})
    assert (words(first), first.marked, first.spans[0].source) == (["bed"], ["Feature"], "Parts")


def test_a_source_that_stays_in_this_process_sees_the_reviews_alone(path, tmp_path):
    seen = []
    source = answering(lambda review: seen.append(review.id) or [])
    source.max_workers, source.name, source.pack, source.files = 1, "its", "own", "attributes"
    goldspan.label(path, tmp_path / "out.jsonl", source, workers=2)
    assert seen == [review.id for review in stays()]


def test_a_source_that_cannot_be_sent_runs_here_but_not_on_a_cluster(path, tmp_path, monkeypatch):
    source, out = Parts(), tmp_path / "out.jsonl"
    source.lock = threading.Lock()
    monkeypatch.setattr(pools, "START_METHOD", "spawn")
    assert goldspan.label(path, out, source, workers=2).spans == {"Feature": 40}
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(distributed, "Client", None)  # The refusal comes before any connection.
    with pytest.raises(GoldspanError, match=r"Leave out --scheduler: .*cannot be sent"):
        goldspan.label(path, out, source, scheduler="unused")


@pytest.mark.parametrize(
    ("first", "second", "again"), [(b"1", b"1", 20), (b"1", b"2", 40), (None, None, 40)]
)
def test_only_the_same_digest_resumes_a_run(path, tmp_path, first, second, again):
    failing = answering(lambda r: 1 / 0 if r.id == "r25" else [], digest=lambda self: first)
    with pytest.raises(ZeroDivisionError):
        goldspan.label(path, tmp_path / "out.jsonl", failing, workers=1)
    seen = []
    source = answering(lambda review: seen.append(review) or [], digest=lambda self: second)
    assert goldspan.label(path, tmp_path / "out.jsonl", source, workers=1).reviews == 40
    assert len(seen) == again


def test_no_answer_leaves_a_review_unlabelled_and_is_counted(path, tmp_path, caplog):
    source = answering(lambda review: None if review.id == "r3" else [])
    summary = goldspan.label(path, tmp_path / "out.jsonl", source, workers=1)
    assert (summary.empty, list(summary.notes.values())) == (39, [1])
    assert [r.id for r in Tagging(model=source, workers=1)(stays()) if r.spans is None] == ["r3"]
    assert caplog.messages == ["Note: reviews that the source of spans left unlabelled: 1"]


def test_an_answer_is_put_in_order_with_its_links_and_plain_numbers():
    spans = [Span(8, 12, "Opinion"), Span(np.int64(0), 4, "Feature", confidence=np.float32(0.5))]
    source = answering(lambda r: replace(r, spans=spans, links=[Link(1, 0)], user="forged"))
    [review] = source.annotate([Review(id="1", text="Bed was soft")])[0]
    assert (words(review), review.links, review.user) == (["Bed", "soft"], [Link(0, 1)], None)
    assert (type(review.spans[0].confidence), spans[1].end) == (float, 4)


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        ([Span(0, 99, "Feature")], "runs past the end"),
        ([Span(0, 3, "Room")], "unknown label"),
        ([Span(0, 3, "Feature", polarity="good")], "'good'"),
        ([Span(0, 3, "Feature", confidence=80)], "from 0 to 1"),
        ([Span(0, 3, "Feature", confidence=float("nan"))], "from 0 to 1"),
        ([(0, 3, "Feature")], "wrong answer"),
        (Span(0, 3, "Feature"), "wrong answer"),
        ([object()], "list of Spans"),
        (Review(id="r1", text="Another"), "another text"),
        (Review(id="r1", text="Bed", spans=[], links=[Link(0, 1)]), "links to span"),
    ],
)
def test_a_wrong_answer_is_refused_by_source_and_review(answer, problem):
    with pytest.raises(GoldspanError, match=problem) as refusal:
        answering(lambda review: answer).annotate([Review(id="r1", text="Bed")])
    assert "Own.label" in str(refusal.value) and "'r1'" in str(refusal.value)


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        (Parts, r"an instance"),
        (object(), "subclass of goldspan.SpanSource"),
        (answering(list, labels="Feature"), "needs `labels`"),
        (answering(list, label=SpanSource.label), "needs a method"),
        (answering(list, label=lambda self, reviews: []), "given 10 and returned 0"),
    ],
)
def test_what_is_no_source_is_refused_and_nothing_is_written(path, tmp_path, source, problem):
    with pytest.raises(GoldspanError, match=problem):
        goldspan.label(path, tmp_path / "out.jsonl", source, workers=1)
    assert list(tmp_path.iterdir()) == [path]


def test_a_round_is_prefilled_and_takes_the_least_confident_reviews(path, tmp_path):
    def hesitate(review):
        [[span]] = Parts().label([review])
        return [replace(span, confidence=0.5 if "lobby" in review.text else 0.999)]

    def opened(name, source):
        folder = tmp_path / name / "round"
        status = goldspan.open_round(
            path, folder, ["ann"], size=4, model=source, random=0, offline=True
        )
        return list(Round(folder).sample.values()), " ".join(status.notes)

    sample, _ = opened("a", answering(hesitate))
    assert [(words(each), draw_of(each)) for each in sample] == [(["lobby"], UNCERTAIN)] * 4
    sample, notes = opened("b", Parts())
    assert [(len(each.spans), draw_of(each)) for each in sample] == [(1, RANDOM)] * 4
    assert "no confidence" in notes
    sample, _ = opened("c", Labeller("generic"))
    assert len(sample) == 4 and all(each.spans for each in sample)


def test_confidence_becomes_tag_probabilities():
    spans = [Span(0, 7, "A", confidence=0.75), Span(4, 7, "B", confidence=0.5), Span(8, 11, "B")]
    review = Review(id="1", text="big bed sag too", spans=[*spans, Span(12, 15, "C")])
    marginals = span_marginals(tokenize(["Hello.", review.text]), 1, review, ["A", "B"])
    expected = [[0.25, 0.75, 0, 0, 0], [0.25, 0, 0.75, 0, 0], [0, 0, 0, 1, 0], [1, 0, 0, 0, 0]]
    assert marginals.tolist() == expected


def test_a_source_teaches_a_tagger_what_its_corpus_lacks():
    gold = Parts().annotate([each for each in stays(80) if "lobby" not in each.text])[0]
    raw = [{"text": f"{n} guests crossed our lobby at noon and night."} for n in range(150)]
    settings = SMALL | {"epochs": 6, "features": "word", "learning_rate": 0.03}

    def train(teacher):
        return goldspan.train_tagger(gold, unlabelled=raw, teacher=teacher, settings=settings)

    student = train(Parts())
    assert (student.record.raw.teacher, student.record.raw.used) == ("Parts", True)
    assert words(student(raw[0])) == ["lobby"]
    untaught = train(answering(lambda review: None))
    assert untaught.record.raw is None and words(untaught(raw[0])) != ["lobby"]
    with pytest.raises(GoldspanError, match="The teacher knows"):
        train(answering(list, labels=["Room"]))


def test_aspects_get_polarity_from_the_rules_unless_the_source_gives_it():
    summary = goldspan.summarise_aspects(stays(), tagging=Tagging(model=Parts()))
    [hotel] = [each for each in summary.items if each.item == "h0"]
    assert sum(each.praise for each in hotel.aspects) == 7
    assert sum(each.blame for each in hotel.aspects) == 0
    contrary = answering(lambda review: [Span(15, 18, "Feature", "negative")])
    [review] = Tagging(model=contrary)(stays(1))
    assert (words(review), review.spans[0].polarity) == (["bed"], "negative")


def test_a_sentiment_model_reads_a_source_but_cannot_save_it(tmp_path):
    model = goldspan.train_sentiment(stays(), method="aspects", tagger=Parts())
    found = model(["The shower was great.", "The shower was terrible."])
    assert [each.sentiment for each in found] == ["positive", "negative"]
    with pytest.raises(GoldspanError, match="Parts cannot be saved"):
        goldspan.train_sentiment(stays(), tmp_path / "model", method="aspects", tagger=Parts())
    with pytest.raises(GoldspanError, match="Parts cannot be saved"):
        model.save(tmp_path / "model")
    assert list(tmp_path.iterdir()) == []


def test_a_recommender_is_fitted_saved_and_evaluated_on_a_sources_aspects(tmp_path):
    goldspan.fit_recommender(stays(), tmp_path / "model", method="cosine", model=Parts())
    assert sorted(goldspan.load_recommender(tmp_path / "model").aspects) == sorted(PARTS)
    seen = []
    source = answering(lambda review: seen.append(review.id) or next(Parts().label([review])))
    goldspan.evaluate_recommenders(stays(), "cosine", model=source, splits=1)
    assert 20 < len(seen) < 40  # The test reviews are never shown to it.


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    page = Path(goldspan.__file__).parent / "docs/reference/sources.md"
    [example] = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
    monkeypatch.chdir(tmp_path)
    Path("reviews.csv").write_text("text\nThe bed was great.\n", encoding="utf-8")
    exec(example, {"__name__": "__main__"})
    assert [words(review) for review in goldspan.read_reviews("silver.jsonl")] == [["bed"]]


@pytest.mark.parametrize("name", ["movie", "restaurant", "laptop", "generic"])
def test_a_pack_from_the_cache_has_the_digest_of_a_fresh_one(name):
    pack = goldspan.load_pack(name)
    assert pickle.loads(pickle.dumps(pack)).digest() == pack.digest()
