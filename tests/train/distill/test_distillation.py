import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from msgspec import structs

from goldspan.corpora import GoldspanError, Review, score_spans, write_reviews
from goldspan.nets.batching import make_batches
from goldspan.rules import Labeller
from goldspan.train.distill import distillation, unlabelled
from goldspan.train.settings import choose_settings
from goldspan.train.spans.features import Preprocessor
from goldspan.train.tagger.soft_labels import SoftLabels
from goldspan.train.tagger.trainer import Trainer
from goldspan.workflows.sources import load
from goldspan.workflows.tagging.reading import read_corpus
from goldspan.workflows.tagging.training import train_tagger

NEW_WORDS = ["lighting", "score", "pacing"]


@pytest.fixture(scope="module")
def news(review):
    """In a frame and with words that the corpus lacks. The other words must stay unmarked."""
    frames = ["[Part {}] then , for {n} hours", "[Part {}] again , for {n} days"]
    marked = [frames[n % 2].format(NEW_WORDS[n % 3], n=n) for n in range(120)]
    return [review(f"n{n}", text) for n, text in enumerate(marked)]


@pytest.fixture(scope="module")
def dev(unseen, news):
    return unseen + news[100:]


@pytest.fixture(scope="module")
def teacher(corpus, news, dev, small):
    return train_tagger(corpus + news[:60], dev=dev, settings=small)


@pytest.fixture(scope="module")
def train(corpus, news, dev, small):
    def run(out=None, **changes):
        chosen = {"unlabelled": news[:100], "dev": dev, "settings": small} | changes
        return train_tagger(corpus, out, **chosen)

    return run


def weights(tagger):
    return torch.cat([each.flatten() for each in tagger.network.state_dict().values()])


def test_a_student_learns_what_only_its_teacher_knows(train, teacher, news, tmp_path):
    student = train(tmp_path / "model", teacher=teacher)
    plain = train(unlabelled=())
    f1 = [score_spans(news[100:], each(news[100:])).micro.f1 for each in (plain, student)]
    assert f1[0] < 0.7 and f1[1] > 0.95
    raw = load(tmp_path / "model").record.raw
    assert (raw.used, raw.tokens, raw.out_of_time) == (True, 600, False)
    assert raw.plain_f1 == plain.record.dev.micro.f1 < raw.student_f1
    assert "600 tokens of unlabelled reviews" in (tmp_path / "model/README.md").read_text()
    assert torch.equal(weights(student), weights(train(teacher=teacher)))


def test_a_student_that_is_worse_on_dev_is_dropped(train, corpus, dev, unseen, small):
    swap = {"Part": "Verdict", "Verdict": "Part"}

    def swapped(reviews):
        spans = [[structs.replace(s, label=swap[s.label]) for s in r.spans] for r in reviews]
        return [structs.replace(r, spans=own) for r, own in zip(reviews, spans, strict=True)]

    liar = train_tagger(swapped(corpus), dev=swapped(unseen), settings=small)
    raw = [f"{r.text.split('.')[0]} {end}" for r in corpus for end in ("", "so", "too", "now")]
    told = []
    tagger = train(teacher=liar, unlabelled=[{"text": text} for text in raw], tell=told.append)
    assert not tagger.record.raw.used
    assert tagger.record.raw.student_f1 < tagger.record.dev.micro.f1
    assert torch.equal(weights(tagger), weights(train(unlabelled=())))
    assert "the tagger without it is kept" in told[-1]


def test_no_labelled_sentence_is_taught_again():
    def run(*texts, cuts=None):
        return Preprocessor(None, None)([Review(id="", text=text) for text in texts], cuts)

    raw = run("It is new. THE  plot drags.", "It is new. Fine acting. So is this.")
    labelled = [run("The plot drags."), run("Fine acting.", cuts=[[8]])]
    assert unlabelled.new_sentences(raw, labelled).tolist() == [0, 4]


def test_raw_text_that_only_repeats_the_dev_split_changes_nothing(train, teacher, dev):
    tagger = train(teacher=teacher, unlabelled=dev)
    assert tagger.record.raw is None
    assert torch.equal(weights(tagger), weights(train(unlabelled=())))


def test_the_teacher_gets_the_most_doubtful_sentences():
    raw = Preprocessor(None, None)([Review(id="", text="One is sure. Two is not. Six is less.")])
    sure = np.repeat([1.0, 0.5, 0.8], 4)
    order = unlabelled.most_uncertain(raw, np.arange(3), np.column_stack([sure, 1 - sure]))
    assert order.tolist() == [1, 2, 0]
    assert unlabelled.up_to(raw, order, 8).tolist() == [1, 2]


def test_the_lesson_has_the_gradient_of_the_crf_loss(corpus, small):
    trainer = Trainer(read_corpus(corpus), choose_settings(changes=small | {"epochs": 1}))
    tagger = trainer.run()
    network, features = tagger.network, tagger.featurizer(trainer.preprocessed)
    batch = make_batches(features.windows.starts, features.windows.ends, 500)[0]
    sure = np.eye(network.output.tags, dtype=np.float32)[trainer.gold.tags]
    soft_labels = SoftLabels(trainer.preprocessed, np.ones(len(sure), bool), sure)
    gold = map(torch.as_tensor, (trainer.gold.allowed(batch), batch.lengths))
    losses = (
        soft_labels.loss(network, features, batch),
        network.output.loss(network(features, batch), *gold, torch.ones(len(batch.lengths))),
    )
    ours, wanted = (torch.autograd.grad(loss, network.last.weight)[0] for loss in losses)
    torch.testing.assert_close(ours, wanted, atol=1e-3, rtol=1e-3)


def test_rules_pull_only_the_labels_they_know(tagger):
    raw = tagger.preprocessor([Review(id="", text="It was superb")])
    both = replace(tagger, labels=["Opinion", "Verdict"])
    marginals = np.array([[1, 0, 0, 0, 0], [0.5, 0, 0, 0.5, 0], [1, 0, 0, 0, 0]], np.float32)
    wanted = [[1, 0, 0, 0, 0], [0.5, 0, 0, 0.5, 0], [0.7, 0.3, 0, 0, 0]]
    np.testing.assert_allclose(unlabelled.blend_rules(marginals, raw, both, 0.3), wanted, atol=1e-6)


def test_without_time_the_teacher_is_given_up(train, teacher, small, monkeypatch):
    pytest.importorskip("transformers")
    monkeypatch.setitem(distillation.PRESETS, "best", choose_settings(changes=small))
    assert train(teacher="best").record.raw.teacher == "another tagger"
    told = []
    raw = train(teacher="best", minutes=1e-9, tell=told.append).record.raw
    assert raw.out_of_time and raw.teacher == "itself"
    assert "more --minutes" in told[-1]
    # The teacher has tagged the text, but the student has no time to read it.
    assert train(teacher=teacher, minutes=1e-9).record.raw.student_f1 < 0.95


def test_votes_of_a_pack_that_knows_the_corpus_are_met_on_raw_text_only(corpus, unseen, small):
    changes = small | {"rules": "generic", "rules_know_corpus": True, "epochs": 1}
    trainer = Trainer(read_corpus(corpus), choose_settings(changes=changes))
    for labelled in (trainer.preprocessed, trainer.preprocessed_dev):
        assert len(np.unique(labelled.votes)) == 1
    assert trainer.run().preprocessor.labeller is None
    raw = trainer.preprocessor(unseen)
    marginals = np.eye(5, dtype=np.float32)[np.zeros(len(raw.tokens), int)]
    student = trainer.run(soft_labels=SoftLabels(raw, np.ones(len(marginals), bool), marginals))
    assert student.preprocessor(unseen).votes.max() == 1


@pytest.mark.parametrize("sources_named", [True, False])
def test_the_pack_that_labelled_a_corpus_does_not_vote(corpus, small, tmp_path, sources_named):
    silver, told = Labeller("generic").label(corpus), []
    if not sources_named:
        spans = [[structs.replace(span, source=None) for span in r.spans] for r in silver]
        silver = [structs.replace(r, spans=own) for r, own in zip(silver, spans, strict=True)]
    settings = small | {"rules": "generic", "epochs": 1}
    train_tagger(silver, tmp_path / "model", settings=settings, tell=told.append)
    assert load(tmp_path / "model").preprocessor.labeller is None
    assert any("its votes are not read" in line for line in told)
    corrected = [structs.replace(r, spans=r.spans[1:], links=None) for r in silver]
    for review in corrected[::5]:
        review.spans = [structs.replace(span, source=None) for span in review.spans]
    assert train_tagger(corrected, settings=settings).preprocessor.labeller


def test_a_small_dev_split_does_not_choose_the_epoch(corpus, unseen, small):
    # The more the tagger learns, the more it disagrees with these.
    spans = [[structs.replace(s, label="Part") for s in r.spans] for r in unseen]
    odd = [structs.replace(r, spans=own) for r, own in zip(unseen, spans, strict=True)]
    record = train_tagger(corpus, dev=odd, settings=small | {"epochs": 8}).record
    assert record.best_epoch == len(record.history) == 8


def test_refuses_what_cannot_work(train, teacher, news):
    for changes, message in [
        ({"teacher": "best", "unlabelled": ()}, "Add --unlabelled"),
        ({"minutes": float("nan")}, "more than 0"),
        ({"teacher": replace(teacher, labels=["Part"])}, "same labels"),
        ({"teacher": teacher, "dev": news[:5]}, "trained on 5 of the dev reviews"),
        ({"teacher": "nowhere"}, "not a model"),
    ]:
        with pytest.raises(GoldspanError, match=message):
            train(**changes)


def test_the_command(cli, gold, model, news, tmp_path):
    write_reviews(news, tmp_path / "raw.jsonl")
    options = ["--unlabelled", tmp_path / "raw.jsonl", "--teacher", model, "--minutes", 5]
    result = cli("train", gold, "-o", tmp_path / "model", "--epochs", 1, "--json", *options)
    assert json.loads(result.stdout)["raw"]["tokens"] == 720
