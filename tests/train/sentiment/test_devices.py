import numpy as np
import pytest

from goldspan.workflows import ensure_tagged
from goldspan.workflows.sentiment.train import load_sentiment, train_sentiment


def test_the_tagger_is_opened_on_the_device(invented, tmp_path, monkeypatch):
    devices, open_model = [], ensure_tagged.open_model

    def noting(model, device, catalog):
        devices.append(device)
        return open_model(model, device, catalog)

    monkeypatch.setattr(ensure_tagged, "open_model", noting)
    options = {"method": "aspects", "tagger": "reviews", "workers": 1}
    train_sentiment(invented(60, 1), tmp_path / "m", device="cpu", **options)
    load_sentiment(tmp_path / "m", device="cpu")
    assert devices == ["cpu", "cpu"]


@pytest.mark.parametrize("method", ["encoders", "edtcnet"])
def test_gpu_learns_and_predicts_as_the_cpu_does(gpu, method, invented, tiny_encoders, tmp_path):
    settings = tiny_encoders | {"hints": False} if method == "encoders" else {"gan_steps": 5}
    options = {"method": method, "classes": 2, "settings": settings, "device": gpu}
    train_sentiment(invented(150, 1), tmp_path / "m", **options)
    reviews = [each for each in invented(60, 2) if each.rating != 3]
    on_cpu, on_gpu = (
        load_sentiment(tmp_path / "m", device=device).method.predict(reviews).probabilities
        for device in ("cpu", gpu)
    )
    np.testing.assert_allclose(on_gpu, on_cpu, atol=0.05)
    assert np.mean(on_gpu.argmax(1) == [each.rating > 3 for each in reviews]) > 0.9
