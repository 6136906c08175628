import gzip

import numpy as np
import pytest
from seqeval.metrics import f1_score

from goldspan import GoldspanError
from goldspan.syntax import CHUNK_TAGS, POS_TAGS, analyse
from goldspan.syntax.storage import BUNDLED_MODEL, load_network
from goldspan.syntax.tagsets import repair_chunks
from goldspan.syntax.tokens import from_sentences


def test_tags_chunks_and_case():
    empty, table = analyse(["", "The DVD of Casablanca was very good."]).tables()
    assert not empty.pos
    assert " ".join(table.pos) == "DT NN IN NNP VBD RB JJ ."
    assert " ".join(table.chunk) == "B-NP I-NP B-PP B-NP B-VP B-ADJP I-ADJP O"
    assert " ".join(table.case) == "TC UC LC TC LC LC LC LC"


def test_neighbours_do_not_change_tags():
    text = "I liked the lighting, but the jokes fall flat."
    among = analyse(["A much longer sentence " * 9, text, "Short."]).tables()[1]
    assert among == analyse([text]).tables()[0]


def test_a_sentence_without_end_is_tagged_whole():
    (table,) = analyse(["the film " * 1000]).tables()
    assert table.pos.count("DT") == 1000


def test_stray_inside_tags_open_a_chunk():
    tags = np.array([CHUNK_TAGS.index(t) for t in ["I-NP", "I-NP", "I-VP", "O", "I-VP", "I-VP"]])
    opens = np.array([1, 0, 0, 0, 0, 1], dtype=bool)
    repaired = [CHUNK_TAGS[code] for code in repair_chunks(tags.astype(np.uint8), opens)]
    assert repaired == ["B-NP", "I-NP", "B-VP", "O", "B-VP", "B-VP"]


def test_the_model_is_small():
    assert sum(file.stat().st_size for file in BUNDLED_MODEL.iterdir()) < 10_000_000


def columns(path, separator, word, tag):
    blocks = gzip.decompress(path.read_bytes()).decode().strip().split("\n\n")
    rows = [[line.split(separator) for line in block.split("\n")] for block in blocks]
    rows = [[row for row in block if separator == " " or row[0].isdigit()] for block in rows]
    return [[r[word] for r in block] for block in rows], [r[tag] for block in rows for r in block]


def test_accuracy_on_the_treebanks(data):
    network = load_network()
    words, gold = columns(data / "syntax/en_ewt-ud-test.conllu.gz", "\t", 1, 4)
    assert (np.array(POS_TAGS)[network.predict(from_sentences(words))[0]] == gold).mean() >= 0.95
    words, gold = columns(data / "syntax/conll2000-test.txt.gz", " ", 0, 2)
    signs = {"-LRB-": "(", "-RRB-": ")", "``": '"', "''": '"'}
    tokens = from_sentences([[signs.get(word, word) for word in each] for each in words])
    assert f1_score([gold], [np.array(CHUNK_TAGS)[network.predict(tokens)[1]].tolist()]) >= 0.93


def test_an_installed_pipeline_supplies_the_tags(spacy_pipeline):
    (table,) = analyse(["The plot drags"], spacy=spacy_pipeline).tables()
    assert table.pos == ["NN", "NN", "NN"]
    assert table.chunk == ["B-NP", "I-NP", "B-VP"]


def test_a_pipeline_that_lacks_its_tokenizers_package_says_so(monkeypatch):
    def load(name, exclude):
        raise ImportError("spacy-pkuseg not installed.")

    monkeypatch.setattr("spacy.load", load)
    with pytest.raises(GoldspanError, match="'zh_core_web_sm' lacks a package: spacy-pkuseg"):
        analyse(["好"], spacy="zh_core_web_sm", language="zh")


def test_a_missing_or_untagged_pipeline_is_named():
    with pytest.raises(GoldspanError, match="spacy download no_such_model"):
        analyse(["x"], spacy="no_such_model")
    with pytest.raises(GoldspanError, match="no Penn Treebank tags"):
        analyse(["x"], spacy="blank:en")
