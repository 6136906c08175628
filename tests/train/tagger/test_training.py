import json

import numpy as np
import pytest
import torch
from msgspec import structs

from goldspan.corpora import GoldspanError, Review, Span, score_spans, write_reviews
from goldspan.nets.batching import make_batches
from goldspan.train.settings import VARIANTS, choose_settings
from goldspan.train.spans.calibration import calibration_error, fit_calibration, reliability
from goldspan.train.tagger.examples import split_reviews
from goldspan.train.tagger.trainer import Trainer
from goldspan.workflows.tagging.ablation import ablate
from goldspan.workflows.tagging.reading import read_corpus
from goldspan.workflows.tagging.training import train_tagger


def f1(tagger, reviews):
    return score_spans(reviews, tagger(reviews)).micro.f1


def same_weights(one, other):
    pairs = zip(one.network.parameters(), other.network.parameters(), strict=True)
    return all(torch.equal(*pair) for pair in pairs)


def only(label, reviews):
    return [structs.replace(r, spans=[s for s in r.spans if s.label == label]) for r in reviews]


def test_the_default_preset_learns_any_labels(tagger, unseen):
    assert tagger.labels == ["Part", "Verdict"]
    assert f1(tagger, unseen) > 0.95


@pytest.mark.parametrize(
    "changes", [{"features": "char"}, {"crf": False, "bidirectional": False, "dense": 48}]
)
def test_other_networks_learn(corpus, unseen, small, changes):
    assert f1(train_tagger(corpus, settings=small | changes | {"epochs": 10}), unseen) > 0.9


def test_a_seed_reproduces(corpus, small):
    first, again, other = (
        train_tagger(corpus, settings=small | {"epochs": 1}, seed=seed) for seed in (1, 1, 2)
    )
    assert same_weights(first, again) and not same_weights(first, other)


def test_an_interrupted_run_resumes_to_the_same_model(gold, small, tmp_path):
    def interrupt(message):
        if message.startswith("Epoch 2"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_tagger(gold, tmp_path / "model", settings=small, tell=interrupt)
    assert [each.name for each in tmp_path.iterdir()] == ["model.checkpoint"]
    left, said = (tmp_path / "model.checkpoint").read_bytes(), []
    resumed = train_tagger(gold, tmp_path / "model", settings=small, tell=said.append)
    assert said[1] == "Resuming after epoch 2." and said[2].startswith("Epoch 3")
    assert same_weights(resumed, train_tagger(gold, settings=small))
    assert [each.name for each in tmp_path.iterdir()] == ["model"]

    (tmp_path / "model.checkpoint").write_bytes(left)
    train_tagger(gold, tmp_path / "model", settings=small, seed=5, tell=said.append)
    assert said[5].startswith("Epoch 1")


def test_corpora_that_mark_different_labels_train_together(corpus, unseen, small, tmp_path):
    paths = [tmp_path / "parts.jsonl", tmp_path / "verdicts.conll"]
    write_reviews(only("Part", corpus[:60]), paths[0])
    paths[1].write_text(
        "".join(
            f"Its O\n{part} O\nwas O\n{verdict} B-Verdict\n. O\n\n"
            for part in ("plot", "acting", "ending", "script")
            for verdict in ("dull", "superb", "weak", "lovely")
        )
    )
    tagger = train_tagger(paths, settings=small | {"epochs": 8})
    spans = tagger("The plot was dull.").spans
    assert [(span.start, span.label) for span in spans] == [(4, "Part"), (13, "Verdict")]


def test_a_review_of_no_weight_teaches_nothing(corpus, unseen, small):
    blank = [
        Review(id=f"x{n}", text=f"{r.text} {n}", spans=[], marked=["Part", "Verdict"])
        for n, r in enumerate(corpus * 2)
    ]
    data, settings = read_corpus(corpus + blank), choose_settings(changes=small)
    dev = read_corpus(unseen).reviews
    ignored = Trainer(data, settings, dev=dev, weights={review.id: 0 for review in blank})
    assert f1(ignored.run(), unseen) > 0.9 > f1(Trainer(data, settings, dev=dev).run(), unseen)


def test_spans_across_windows_inside_words_and_overlapping_are_trained_on(corpus, review, small):
    odd = [review(100, "[Part " + "very " * 40 + "long]"), review(101, "A sub[Part plot] too")]
    odd.append(
        Review(id="x", text="The camera work", spans=[Span(4, 15, "Part"), Span(4, 10, "Part")])
    )
    odd.append(review(102, "See [Part Stop! Look! Run] now."))
    said = []
    tagger = train_tagger(
        corpus[5:] + odd, dev=corpus[:5], settings=small | {"window": 6}, tell=said.append
    )
    assert "Note: spans that overlap a longer one, left out: 1" in said
    assert "Note: spans that cross the end of a sentence, learned in parts: 1" in said
    assert max(epoch.loss for epoch in tagger.record.history) < 2


def test_the_split_keeps_copies_together_and_ignores_order(corpus):
    train, dev = split_reviews(corpus + corpus[:40], 0.2)
    assert not {r.text for r in train} & {r.text for r in dev}
    assert {r.text for r in split_reviews(corpus[::-1], 0.2)[1]} == {r.text for r in dev}
    assert 14 <= len({r.text for r in dev}) <= 18


def test_a_copy_in_other_case_or_spacing_is_never_learned_and_scored(corpus):
    shouted = [
        structs.replace(r, id=f"copy-{r.id}", text=r.text.upper() + "\n") for r in corpus[:40]
    ]

    def texts(reviews):
        return {review.text.lower().strip() for review in reviews}

    train, dev = split_reviews(corpus + shouted, 0.2)
    assert len(train) + len(dev) == 120 and not texts(train) & texts(dev)
    trainer = Trainer(
        read_corpus(corpus), choose_settings(variant="lstm"), dev=read_corpus(shouted).reviews
    )
    assert texts(trainer.train) == texts(corpus) - texts(shouted)
    said = []
    ablate(
        corpus,
        tests={"shouted": shouted},
        variants=["lstm"],
        seeds=1,
        settings={"epochs": 1},
        tell=said.append,
    )
    assert said[0] == f"Left out {80 - len(trainer.train)} reviews that the tests hold too."


def test_the_paper_preset_has_the_published_shape(corpus):
    assert len(VARIANTS) == 12
    network = train_tagger(corpus, variant="BiLSTM + CRF + POS + Chunker").network
    assert (network.lstm.ahead.input_size, network.lstm.width) == (60, 100)
    assert network.last.in_features == 50 and hasattr(network.output, "crf")


def test_every_input_follows_the_network_to_another_device(corpus):
    """torch's `meta` device refuses to mix with the CPU's tensors, as CUDA does."""
    changes = {"features": "word,affix,char,pos,case", "crf": False, "recurrent_dropout": 0.1}
    trainer = Trainer(read_corpus(corpus[:9]), choose_settings(changes=changes | {"epochs": 1}))
    tagger = trainer.run()
    features, network = tagger.featurizer(trainer.preprocessed), tagger.network.to("meta").train()
    batch = make_batches(features.windows.starts, features.windows.ends, 50)[0]
    gold = (trainer.gold.allowed(batch), batch.lengths, np.ones(len(batch.lengths), "f4"))
    assert network.output.loss(network(features, batch), *map(network.tensor, gold)).is_meta


def test_calibration_mends_overconfidence():
    rng = np.random.default_rng(0)
    odds = rng.normal(1, 1.5, 8000)
    right, claimed = rng.random(8000) < 1 / (1 + np.exp(-odds)), 1 / (1 + np.exp(-2.5 * odds - 1))
    mended = fit_calibration(claimed[:4000], right[:4000])(claimed[4000:])
    assert calibration_error(reliability(claimed, right)) > 0.1
    assert calibration_error(reliability(mended, right[4000:])) < 0.03
    assert fit_calibration(np.zeros(0), np.zeros(0, bool)).slope == 1


def test_the_command_prints_json_and_writes_a_card(cli, gold, tmp_path):
    result = cli("train", gold, "-o", tmp_path / "m", "--variant", "lstm", "--epochs", 1, "--json")
    record = json.loads(result.stdout)
    assert record["train_reviews"] + record["dev"]["reviews"] == 80
    card = (tmp_path / "m/README.md").read_text()
    assert "| gold.jsonl | 80 |" in card and "LSTM tagger" in card


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "unit=3"], "no setting 'unit'"),
        (["--set", "dropout=2"], "dropout"),
        (["--set", "features=pos", "--vectors", "none"], "needs word, affix or char"),
        (["--variant", "gru"], "no variant 'gru'"),
        (["--preset", "fast", "--variant", "lstm"], "paper preset"),
        (["--device", "cuda:99"], "no device"),
        (["--rules", "nothing-like-it"], "no rule pack"),
        (["--unlabelled", "absent.csv"], "no such file"),
        (["--vectors", "absent.vec"], "no such file"),
    ],
)
def test_wrong_options_are_named(cli, gold, tmp_path, arguments, message):
    assert message in cli("train", gold, "-o", tmp_path / "m", *arguments, code=1).stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{"text": "Raw."}], "no labelled review"),
        ([{"text": "A.", "spans": []}, {"text": "B.", "spans": []}], "no span"),
        ([{"text": "A.", "spans": [{"start": 0, "end": 1, "label": "X"}]}], "at least two"),
        ([{"id": "1", "text": "A.", "spans": [], "annotator": n} for n in "ab"], "curate"),
    ],
)
def test_corpora_with_nothing_to_learn_are_refused(records, message):
    with pytest.raises(GoldspanError, match=message):
        train_tagger(records)
