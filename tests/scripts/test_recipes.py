import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import goldspan
from goldspan.rules.pack.lists import read_list
from goldspan.rules.pack.model import BUILT_IN_FOLDER
from goldspan.syntax.language import ENGLISH_WORDS
from goldspan.syntax.storage import BUNDLED_MODEL, load_network
from goldspan.train.bundled_models import BUNDLED_MODELS
from goldspan.train.categories import known
from goldspan.train.embeddings.vectors import BUNDLED_VECTORS, WordVectors
from goldspan.train.polarity.network import PRETRAINED_HEAD

pytestmark = pytest.mark.scripts
ROOT = Path(__file__).parents[2]


def files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def with_bundled_rest(written, name, tmp_path):
    """Return a copy of a built-in pack, with the files that a recipe wrote laid over it."""
    new = written(BUILT_IN_FOLDER / name)
    assert files(new) and files(new) <= files(BUILT_IN_FOLDER / name)
    shutil.copytree(BUILT_IN_FOLDER / name, tmp_path / name)
    return shutil.copytree(new, tmp_path / name, dirs_exist_ok=True)


def test_every_recipe_is_run_here():
    recipes = Path(__file__).parents[2] / "recipes"
    names = {path.stem for path in recipes.glob("*.py")} - {"sources"}
    assert names and {f"test_{name}" for name in names} <= globals().keys()


@pytest.mark.parametrize("name", ["opinions", "restaurant", "laptop", "generic", "movie"])
def test_packs(script, written, tmp_path, name):
    printed = script("recipes/packs.py", name)
    folder = with_bundled_rest(written, name, tmp_path)
    assert "cross-validated F1" in printed
    # `opinions` is only a part of other packs, and does not load on its own.
    assert name == "opinions" or goldspan.load_pack(folder).weights
    assert (folder / "weights.yaml").read_bytes() != (
        BUILT_IN_FOLDER / name / "weights.yaml"
    ).read_bytes()


def test_the_english_words(script, written):
    script("recipes/packs.py", "base")
    assert read_list(written(ENGLISH_WORDS))["the"] > 9


def test_ordinary_phrases(script, written):
    script("recipes/ordinary_phrases.py")
    table = gzip.decompress(written(BUILT_IN_FOLDER / "listed/ordinary.csv.gz").read_bytes())
    assert b"\nthe movie,Ordinary," in table and b"\nof the," not in table


def test_sentiment(script, written, tmp_path):
    weights = BUILT_IN_FOLDER / "base/sentiment.yaml"
    assert "movie target-accuracy" in script("recipes/sentiment.py", "--dev")
    assert not written(weights).exists()
    script("recipes/sentiment.py")
    assert written(weights).exists()
    pack = goldspan.load_pack(with_bundled_rest(written, "laptop", tmp_path))
    bundled = goldspan.load_pack("laptop")
    assert pack.sentiment != bundled.sentiment
    assert pack.sentiment.keys() == bundled.sentiment.keys()


def test_syntax_model(script, written):
    assert script("recipes/syntax_model.py").count("dev: POS") == 2
    assert files(written(BUNDLED_MODEL)) == files(BUNDLED_MODEL)
    load_network(written(BUNDLED_MODEL))


def test_word_table(script, written):
    script("recipes/word_table.py")
    table = WordVectors.load(written(BUNDLED_VECTORS))
    vector = table.take(np.array([table.rows["the"]]))
    assert np.isfinite(vector).all() and vector.any()


def test_known_categories(script, written):
    script("recipes/known_categories.py")
    made = known.load_known(written(known.BUNDLED))
    assert "food quality" in made.names
    assert made.second.shape[1] == len(made.names) + 1 + len(made.sets)


def test_polarity_head(script, written):
    script("recipes/polarity_head.py")
    new, bundled = (
        {name: each.shape for name, each in load_file(path).items()}
        for path in (written(PRETRAINED_HEAD), PRETRAINED_HEAD)
    )
    assert new == bundled


@pytest.mark.parametrize(
    ("family", "names"),
    [
        ("english", ["reviews-best", "reviews"]),
        ("multilingual", ["reviews-multilingual"]),
        ("movie", ["movie"]),
    ],
)
def test_bundled_taggers(script, written, monkeypatch, family, names):
    assert '"precision"' in script("recipes/bundled_taggers.py", family)
    for name in names:
        folder, bundled = written(BUNDLED_MODELS[name]), ROOT / "train/bundled" / name
        assert files(folder) == files(bundled)
        assert f"--model {name} " in (folder / "README.md").read_text(encoding="utf-8")
        monkeypatch.setitem(BUNDLED_MODELS, name, folder)
        assert goldspan.load(name)("The plot was dull.").marked[-2:] == ["Feature", "Opinion"]


def test_readme_picture(script, written):
    if not (shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    script("recipes/readme_picture.py")
    assert written("docs/picture.png").read_bytes().startswith(b"\x89PNG")


def test_imdb_data(script, written, data, tmp_path):
    source = shutil.copytree(
        data / "imdb/aclImdb", tmp_path / "aclImdb", copy_function=shutil.copyfile
    )
    for folder in (source, source / "train"):
        folder.chmod(0o755)
    with pytest.raises(SystemExit):  # The excerpt has no unsup part.
        script("recipes/imdb_data.py", source)
    (source / "train/unsup").mkdir()
    (source / "train/urls_unsup.txt").write_text("http://www.imdb.com/title/tt1/usercomments\n" * 2)
    shutil.copyfile(source / "test/neg/0_2.txt", source / "train/unsup/0_0.txt")
    (source / "train/unsup/1_0.txt").write_text("Fine.<br />Long.")
    script("recipes/imdb_data.py", source)

    def lines(path):
        return gzip.decompress(path.read_bytes()).splitlines()

    made = written(data / "imdb")
    for part in ("train", "test"):
        own = lines(made / f"{part}.jsonl.gz")
        assert len(own) == 100 and set(own) <= set(lines(data / f"imdb/{part}.jsonl.gz"))
    assert [json.loads(line) for line in lines(made / "unsup.jsonl.gz")] == [
        {"id": "train/unsup/1_0", "text": "Fine.<br />Long.", "item": "tt1"}
    ]
    assert files(made / "aclImdb") == files(data / "imdb/aclImdb") - {Path("README")}
    with pytest.raises(SystemExit):  # It replaces nothing.
        script("recipes/imdb_data.py", source)


@pytest.mark.parametrize("typo", ["--quik", "--qui", "moive"])
def test_a_typing_error_starts_nothing(script, capsys, typo):
    with pytest.raises(SystemExit):
        script("recipes/packs.py", typo)
    assert typo in capsys.readouterr().err
