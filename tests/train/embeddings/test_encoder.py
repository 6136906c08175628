import shutil
import string
from dataclasses import replace

import pytest
import torch

from goldspan.corpora import GoldspanError, score_spans
from goldspan.corpora.scoring.polarity import score_links
from goldspan.nets.batching import make_batches
from goldspan.syntax import tokenize
from goldspan.train.embeddings.encoder import Encoder
from goldspan.train.settings import choose_settings
from goldspan.workflows.sources import load
from goldspan.workflows.tagging.training import train_tagger

from ...tiny_encoder import save_tiny_encoder

transformers = pytest.importorskip("transformers")
SETTINGS = {"encoder_layers": 3, "tuned_layers": 1, "window": 20, "rules": None, "vectors": None}


LETTERS = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
SPECIAL = {"bos_token_id": 0, "cls_token_id": 0, "eos_token_id": 2, "sep_token_id": 2}
# Each of these prepares its layers' inputs, or returns their outputs, in a way of its own.
ARCHITECTURES = {
    "MPNet": {},
    "DebertaV2": {"relative_attention": True, "pos_att_type": ["p2c", "c2p"]},
    "ModernBert": {"local_attention": 2, **SPECIAL},
    "Longformer": {"attention_window": [4, 8, 4, 8]},
}


@pytest.fixture(scope="module")
def tiny(corpus, tmp_path_factory):
    words = {word.lower() for word in tokenize([review.text for review in corpus]).words}
    return save_tiny_encoder(
        tmp_path_factory.mktemp("encoder"), "Bert", sorted({*words, *LETTERS}), layers=4
    )


@pytest.mark.parametrize("kind", ["Bert", *ARCHITECTURES])
def test_tokens_get_their_own_pieces_states_cached_or_not(kind, tmp_path):
    words = ["the", "plot", "dull", *LETTERS]
    save_tiny_encoder(tmp_path, kind, words, layers=4, **ARCHITECTURES.get(kind, {}))
    encoder = Encoder(tmp_path, choose_settings("best", changes=SETTINGS)).eval()
    tokens = tokenize(["The qzx plot", "dull"])
    (batch,) = make_batches(tokens.text_bounds[:-1], tokens.text_bounds[1:], 100)
    # [CLS] the q ##z ##x plot [SEP]
    states = encoder.model(torch.tensor([encoder.tokenizer("The qzx plot")["input_ids"]]))[0][0]
    wanted = torch.stack([states[1], (states[2] + states[4]) / 2, states[5]])
    torch.testing.assert_close(encoder(tokens, batch)[:, 0], wanted)

    encoder.fill_cache(tokens, [batch], lambda count: None)
    for layer in encoder.frozen:
        for weight in layer.parameters():
            weight.fill_(torch.nan)
    torch.testing.assert_close(encoder(tokens, batch)[:, 0], wanted)


def test_best_learns_and_its_folder_needs_no_other(tiny, corpus, unseen, tmp_path):
    source = shutil.copytree(tiny, tmp_path / "source")
    sizes = {"word_width": 32, "units": 16, "epochs": 4, "learning_rate": 0.02, "dropout": 0}
    settings = SETTINGS | sizes | {"encoder": str(source), "features": "case"}
    tagger = train_tagger(corpus, tmp_path / "model", preset="best", settings=settings)
    before = transformers.AutoModel.from_pretrained(source).state_dict()
    after = tagger.network.encoder.model.state_dict()
    changed = {name.split(".")[2] for name in after if not torch.equal(before[name], after[name])}
    assert changed == {"2"}
    shutil.rmtree(source)

    loaded, tagged = load(tmp_path / "model"), tagger(unseen)
    assert score_spans(unseen, tagged).micro.f1 > 0.9
    assert loaded(unseen) == replace(loaded, batch_tokens=1)(unseen) == tagged
    assert str(tmp_path) not in (tmp_path / "model/tagger.json").read_text()
    # Far more pieces than the encoder has positions.
    long = loaded("qzxqzxqzxqzx " * 50 + "and its plot seemed dull to us.")
    assert long.spans[-1].start >= long.text.index("plot")


def test_polarity_tunes_layers_of_its_own_over_the_shared_ones(tiny, judged, tmp_path):
    source = shutil.copytree(tiny, tmp_path / "source")
    sizes = {"word_width": 32, "units": 16, "epochs": 3, "learning_rate": 0.02, "tuned_layers": 0}
    sizes |= {"polarity_layers": 2, "polarity_units": 16, "polarity_rate": 0.02}
    settings = SETTINGS | sizes | {"encoder": str(source), "features": "case"}
    tagger = train_tagger(judged[:90], tmp_path / "model", preset="best", settings=settings)
    before = transformers.AutoModel.from_pretrained(source).state_dict()
    for network, tuned in ((tagger.network, set()), (tagger.polarity.network, {"2", "3"})):
        after = network.encoder.model.state_dict()
        assert {n.split(".")[2] for n in after if not torch.equal(before[n], after[n])} == tuned
    shutil.rmtree(source)

    loaded, rest = load(tmp_path / "model"), judged[90:]
    assert score_links(rest, loaded(rest, keep_spans=True)).triplets.f1 > 0.9
    read = []
    for network in (loaded.network, loaded.polarity.network):
        lowest = next(network.encoder.frozen[0].children())
        lowest.register_forward_hook(lambda layer, inputs, output: read.append(len(inputs[0])))
    tagged = loaded(rest)
    sentences = {each for review in rest for each in review.text.split(". ")}
    assert tagged == tagger(rest) and sum(read) == len(sentences)
    scores = [
        [s.score or 0 for r in each for s in r.spans]
        for each in (tagged, loaded(tagged, keep_spans=True))
    ]
    assert scores[0] == pytest.approx(scores[1], abs=0.011)


def save_slow_tokenizer(folder):
    """BERTweet's tokenizer is written in Python, and has no Rust backend."""
    for file in folder.glob("tokenizer*"):
        file.unlink()
    pieces = [*string.ascii_lowercase, *(f"{letter}@@" for letter in string.ascii_lowercase)]
    (folder / "vocab.txt").write_text("".join(f"{piece} 1\n" for piece in pieces))
    (folder / "bpe.codes").write_text("")
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "BertweetTokenizer"}')


@pytest.mark.parametrize("kind", [*ARCHITECTURES, "Roberta"])
def test_other_architectures_train_and_load_as_they_were_saved(kind, judged, tmp_path):
    source = save_tiny_encoder(tmp_path / "a", kind, LETTERS, 4, **ARCHITECTURES.get(kind, {}))
    if kind == "Roberta":
        save_slow_tokenizer(source)
    # Polarity reads all four layers, of which the tagger keeps two.
    sizes = {"epochs": 1, "polarity_epochs": 1, "encoder_layers": 2, "polarity_layers": 2}
    settings = SETTINGS | sizes | {"encoder": str(source), "features": "case", "tuned_layers": 0}
    tagger = train_tagger(judged[:30], tmp_path / "model", preset="best", settings=settings)
    loaded = load(tmp_path / "model")
    tokens = tokenize(["the plot was dull and far too long"])
    (batch,) = make_batches(tokens.text_bounds[:-1], tokens.text_bounds[1:], 100)
    for part in (lambda each: each.network, lambda each: each.polarity.network):
        states = part(tagger).encoder(tokens, batch)
        torch.testing.assert_close(part(loaded).encoder(tokens, batch), states)
    assert loaded(judged[30:40], keep_spans=True) == tagger(judged[30:40], keep_spans=True)


def test_an_encoder_without_tokenizer_files_is_refused(tiny, tmp_path):
    for name in ("config.json", "model.safetensors"):
        shutil.copy(tiny / name, tmp_path)
    with pytest.raises(GoldspanError, match="no tokenizer files"):
        Encoder(tmp_path, choose_settings("best", changes=SETTINGS))


def test_an_unusable_encoder_is_named(tiny, tmp_path):
    with pytest.raises(GoldspanError, match="could not be loaded"):
        Encoder(tmp_path, choose_settings("best"))
    with pytest.raises(GoldspanError, match="Set window to 44"):
        Encoder(tiny, choose_settings("best"))
