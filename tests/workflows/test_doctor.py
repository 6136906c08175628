import json
import re
import sys
from importlib import metadata
from types import SimpleNamespace

import pytest

from goldspan.corpora import errors
from goldspan.train.embeddings.vectors import train_word2vec
from goldspan.train.tagger import storage
from goldspan.workflows import doctor


@pytest.fixture
def installed(monkeypatch):
    """Pretend that some packages have other versions, or none."""
    real = doctor._version
    return lambda **other: monkeypatch.setattr(doctor, "_version", lambda n: other.get(n, real(n)))


def test_a_missing_extra_is_named_with_its_remedy(cli, installed):
    installed(optuna=None)
    found = json.loads(cli("doctor", "--json").stdout)
    states = {finding["name"]: finding for finding in found["findings"]}
    assert [states[name]["state"] for name in ("core", "rules", "tagger", "parquet")] == ["ok"] * 4
    assert states["tune"]["state"] == "missing"
    assert "pip install" in states["tune"]["detail"]
    assert found["packages"]["numpy"] == metadata.version("numpy")


def test_what_is_broken_fails_the_command(cli, installed, monkeypatch, tmp_path):
    installed(numpy="1.20")
    monkeypatch.setitem(storage.BUNDLED_MODELS, "movie", tmp_path)
    broken = [line for line in cli("doctor", code=1).stdout.splitlines() if " broken " in line]
    assert [line.split()[0] for line in broken] == ["core", "tagger"]
    assert re.search(r"numpy>=2[.\d]+ \(found 1.20\)", broken[0])


def test_a_model_that_is_named_is_fetched_and_tried(cli, monkeypatch):
    tried = []
    monkeypatch.setattr(doctor, "_tag", lambda model=None: tried.append(model) or ("ok", ""))
    found = json.loads(cli("doctor", "--download", "reviews-multilingual", "--json").stdout)
    assert tried == [None, "reviews-multilingual"]
    assert found["findings"][-1]["name"] == "reviews-multilingual"


def test_every_extra_is_described():
    extras = metadata.metadata("goldspan").get_all("Provides-Extra")
    assert set(extras) - {"all", "dev"} == set(doctor.EXTRAS)


def test_python_3_14_is_told_why_it_has_no_gensim(installed, monkeypatch):
    installed(gensim=None)
    monkeypatch.setattr(errors, "sys", SimpleNamespace(version_info=(3, 14, 0)))
    found = {finding.name: finding for finding in doctor.doctor().findings}["vectors"]
    assert found.state == "missing" and "gensim has no wheel" in found.detail
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(errors.GoldspanError, match=r"Use Python 3\.13"):
        train_word2vec([], seed=0)
