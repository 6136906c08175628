"""Which device is chosen and, under `make test-gpu`, that a GPU gives what the CPU gives."""

import subprocess
import sys

import pytest
import torch

from goldspan import load, tag, train_tagger
from goldspan.corpora import GoldspanError, read_reviews, score_spans
from goldspan.corpora.scoring.polarity import score_polarity
from goldspan.workflows.runtime.devices import find_device

from ..stand_ins import sentences

QUICK = {"epochs": 8, "polarity_epochs": 4, "learning_rate": 0.02, "polarity_rate": 0.02}
TUNED = {"tuned_layers": 1, "polarity_layers": 1}


def test_auto_takes_a_gpu_only_for_an_encoder(corpus, small, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert find_device("auto", encoder=True) == "cuda"
    assert find_device("auto", encoder=False) == "cpu"
    tagger = train_tagger(corpus[:9], start="none", settings=small | {"epochs": 1})
    assert tagger.weights.on_cpu


def test_mps_is_accepted_where_there_is_one_and_never_chosen(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    with pytest.raises(GoldspanError, match=r"no device 'mps' here\. Choose auto or cpu\."):
        find_device("mps", encoder=True)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert [find_device(name, encoder=True) for name in ("mps", "auto")] == ["mps", "cpu"]


def test_choosing_the_cpu_imports_no_torch():
    code = "import sys; from goldspan.workflows.runtime.devices import find_device as find; "
    code += "print(find('auto', encoder=False), find('cpu', encoder=True), 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code]).split() == b"cpu cpu False".split()


def scores(gold, tagger):
    polarity = score_polarity(gold, tagger(gold, keep_spans=True)).three_classes.accuracy
    return score_spans(gold, tagger(gold)).micro.f1, polarity


@pytest.mark.parametrize(
    ("preset", "start", "settings"),
    [("fast", None, {}), ("fast", "none", {}), ("paper", None, {"batch_sentences": 4}),
     ("best", None, {}), ("best", None, TUNED)],
)  # fmt: skip
def test_gpu_trains_as_well_as_the_cpu(gpu, preset, start, settings, judged, tmp_path):
    train, test, options = judged[:100], judged[100:], {"preset": preset, "start": start}
    wanted = scores(test, train_tagger(train, settings=QUICK | settings, device="cpu", **options))
    tagger = train_tagger(train, tmp_path / "m", settings=QUICK | settings, device=gpu, **options)
    assert tagger.network.device.type == torch.device(gpu).type and wanted[0] > 0.8
    # The two draw other random numbers.
    assert scores(test, tagger) == pytest.approx(wanted, abs=0.1)
    on_cpu = load(tmp_path / "m", device="cpu")
    assert scores(test, on_cpu) == pytest.approx(scores(test, tagger), abs=0.02)


@pytest.mark.parametrize("model", ["movie", "reviews", "reviews-best", "reviews-multilingual"])
def test_gpu_tags_as_the_cpu_does(gpu, model, tmp_path):
    texts, found = [each.text for each in sentences() if each.text.startswith("The")], []
    for number, device in enumerate(("cpu", gpu)):
        tag(texts, out := tmp_path / f"{number}.jsonl", model=model, device=device)
        spans = [span for review in read_reviews(out) for span in review.spans]
        found.append([(span.start, span.end, span.label, span.polarity) for span in spans])
    assert found[0] and found[1] == found[0]
