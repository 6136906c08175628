"""Text in Chinese, Arabic and Hindi, from quotes and word counts to the commands."""

import json
import re

import pytest

import goldspan
from goldspan.corpora import Link, Review, Span, read_reviews, write_reviews
from goldspan.corpora.aspects.boilerplate import passage_at
from goldspan.corpora.mentions import quote_bounds
from goldspan.corpora.privacy import private_terms
from goldspan.corpora.quotes import find_quote
from goldspan.recommend.explain.words import whole_words
from goldspan.reports.highlight import Palette
from goldspan.reports.links import link_diagrams
from goldspan.reports.terminal import format_table
from goldspan.train.aspects.synonyms import fit_synonyms
from goldspan.workflows.domain import choose_pack

# Each has a text, its Feature, that Feature's Opinion, and the sentence around them.
SAMPLES = {
    "zh": ("住了两晚。房间很干净！下次再来", "房间", "很干净", "房间很干净！"),
    "ar": ("\u202bهل أعود؟ الغرفة نظيفة. شكرا\u202c", "الغرفة", "نظيفة", "الغرفة نظيفة."),
    "hi": ("दो रात रुके। कमरा साफ़ था। धन्यवाद", "कमरा", "साफ़", "कमरा साफ़ था।"),
}


def marked(text, term, opinion=None, **fields):
    spans = [Span(text.index(term), text.index(term) + len(term), "Feature", "positive")]
    if opinion:
        spans.append(Span(text.index(opinion), text.index(opinion) + len(opinion), "Opinion"))
    links = [Link(0, 1, "positive")] if opinion else None
    return Review(id=text, text=text, spans=spans, links=links, **fields)


@pytest.fixture(params=SAMPLES)
def language(request):
    return request.param


@pytest.fixture
def gold(language, tmp_path):
    write_reviews([marked(*SAMPLES[language][:3], language=language)], tmp_path / "gold.jsonl")
    return tmp_path / "gold.jsonl"


@pytest.mark.parametrize("name", ["out.conll", "out.hf.jsonl", "out.spacy"])
def test_token_formats_give_the_text_and_spans_back(cli, gold, language, name):
    cli("convert", gold, "-o", gold.with_name(name), "--workers", 1)
    [back] = read_reviews(gold.with_name(name))
    assert (back.text, *(back.text[s.start : s.end] for s in back.spans)) == SAMPLES[language][:3]


def test_only_english_gets_english_parts_of_speech(cli, tmp_path):
    texts = [SAMPLES["hi"][0], "The room was clean."]
    write_reviews([Review(id=t[0], text=t) for t in texts], tmp_path / "in.jsonl")
    cli("convert", tmp_path / "in.jsonl", "-o", tmp_path / "out.conll", "--workers", 1)
    tags = dict(re.findall(r"(?m)^(\S+)\t(\S+)", (tmp_path / "out.conll").read_text("utf-8")))
    assert (tags["कमरा"], tags["साफ़"], tags["room"]) == ("XX", "XX", "NN")


def test_aspects_quotes_the_sentence(cli, gold, language):
    cli("aspects", gold, "-o", gold.with_name("out.json"))
    [found] = json.loads(gold.with_name("out.json").read_bytes())["overall"]
    _, term, _, sentence = SAMPLES[language]
    assert (found["aspect"], found["praise_quotes"][0]["text"]) == (term, sentence)


def test_a_page_gives_the_direction_and_language(cli, gold, language):
    cli("show", gold, "--html", gold.with_name("out.html"))
    direction = "rtl" if language == "ar" else "auto"
    assert f'dir="{direction}" lang="{language}"' in gold.with_name("out.html").read_text("utf-8")


def test_a_diagram_runs_the_way_of_its_text(language):
    [diagram] = link_diagrams(marked(*SAMPLES[language][:3]), Palette())
    feature, opinion = map(float, re.findall(r'<rect[^>]* x="([\d.]+)"', diagram))
    assert (feature > opinion) == (language == "ar")


def test_a_table_counts_columns_and_isolates_right_to_left_cells():
    rows = format_table(["name", "n"], [["房间", 1], ["cafe\u0301", 2], ["غرفة", 3]]).split("\n")
    assert rows == ["name  n", "房间  1", "cafe\u0301  2", "\u2067غرفة\u2069  3"]


def test_a_long_sentence_without_spaces_is_cut_between_whole_letters():
    assert quote_bounds("好" * 400, 200, 202) == (161, 241)
    assert quote_bounds("好" * 180 + "，" + "好" * 30 + "，" + "好" * 99, 200, 202) == (181, 211)
    thai = "ที่" * 200
    assert [edge % 3 for edge in quote_bounds(thai, 300, 303, 50)] == [0, 0]


def test_quoted_words_prefer_whole_words():
    assert find_quote("कमरा और कमर", "कमर") == [(8, 11)]
    assert find_quote("房间，大房间好", "房间") == [(0, 2), (4, 6)]


def test_a_number_inside_chinese_is_private():
    texts = ["请打5550142找我，给5分", "给5分"]
    assert private_terms(["5550142", "5"], texts, unseen=False) == {"5550142"}


def test_a_short_chinese_notice_can_be_boilerplate():
    assert passage_at("此用户没有填写评价内容，系统已经默认给出了好评的结果", 9) != 0


def test_an_english_word_does_not_make_chinese_reviews_about_films():
    assert choose_pack(["这部手机的屏幕很清楚，电池也很耐用，" * 20 + " film"]) == "generic"


@pytest.mark.parametrize(
    ("word", "text", "found"),
    [("辣", "太辣了", True), ("wifi", "有wifi吗", True), ("ضوضاء", "والضوضاء", True),
     ("कमर", "कमरा", False), ("gore", "gored", False)],
)  # fmt: skip
def test_an_avoided_word_is_found_as_its_script_writes_it(word, text, found):
    assert bool(whole_words([word]).search(text)) == found


def test_english_rules_do_not_group_other_languages():
    def groups(terms, language):
        found = fit_synonyms([marked(term, term, language=language) for term in terms])
        return len({found[term] for term in terms})

    assert (groups(["cour", "cours"], "en"), groups(["cour", "cours"], "fr")) == (1, 2)
    assert groups(["الغرف", "الغرف", "خدمة الغرف"], None) == 2
    assert groups(["الفندق", "فندق"], None) == 1


@pytest.mark.parametrize(
    ("match", "text", "found"),
    [
        ("$part", "The hors d'oeuvre was cold", "hors d'oeuvre"),
        ("$part", "Un hors d'oeuvre est servi", "hors d'oeuvre"),
        ("d'oeuvre", "The hors d'oeuvre was cold", "d'oeuvre"),
        ("d'oeuvre", "Un hors d'oeuvre est servi", "d'oeuvre"),
        ("<word=d'> oeuvre", "Un hors d'oeuvre est servi", "d'oeuvre"),
        ("<word=房间>", "The 房间 was cold", "房间"),
    ],
)
def test_a_pack_matches_a_word_however_it_is_split(tmp_path, match, text, found):
    rule = {"name": "part", "label": "Feature", "match": match}
    pack = {"lists": {"part": ["hors d'oeuvre"]}, "rules": [rule]}
    (tmp_path / "pack.yaml").write_text(json.dumps(pack))
    [span] = goldspan.Labeller(tmp_path / "pack.yaml")(text).spans
    assert text[span.start : span.end] == found


def test_tfidf_learns_from_text_without_spaces(cli, tmp_path):
    rows = [(f"第{n}次来{words}", rating) for n in "一二三四五六七八九十"
            for words, rating in (("非常满意", 5), ("十分糟糕", 1))]  # fmt: skip
    write_reviews([Review(id=t, text=t, rating=r) for t, r in rows], tmp_path / "train.jsonl")
    cli("sentiment", "train", tmp_path / "train.jsonl", "-o", tmp_path / "m", "--method", "tfidf")
    model = goldspan.load_sentiment(tmp_path / "m")
    assert model("我很满意").score > 0 > model("太糟糕了").score
