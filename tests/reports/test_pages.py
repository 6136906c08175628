"""The pages in Chromium. `open_page` fails a test on any script error or outside request."""

import random
import re

import pytest
from msgspec.structs import replace

import goldspan
from goldspan.annotate.agreement.report import measure_agreement
from goldspan.annotate.answers import Answers
from goldspan.corpora import Link, Review, Span, write_reviews
from goldspan.corpora.record import AspectCategory
from goldspan.reports import page as pages
from goldspan.reports import reviews as reviews_page
from goldspan.reports.agreement import format_agreement, write_agreement_page
from goldspan.reports.highlight import Palette, to_html

from ..pages import markup

HOSTILE = "</script><!--<script><img src=x onerror=alert(1)>\"'"
PHONE = {"viewport": {"width": 375, "height": 700}}
TEXT = "😀 The bed was hard but the staff were kind."
BED, HARD, STAFF, KIND = (6, 9), (14, 18), (27, 32), (38, 42)


def hotel(number, **fields):
    spans = [
        Span(*BED, "Feature", "negative", source="noun", confidence=0.9, category="comfort"),
        Span(*HARD, "Opinion", confidence=0.4),
        Span(*STAFF, "Feature", "positive", source="tagger", confidence=0.6, category="service"),
        Span(*KIND, "Opinion"),
    ]
    links = [Link(0, 1, "negative"), Link(2, 3, "positive")]
    review = Review(id=f"r{number}", text=f"{TEXT} Day {number}.", spans=spans, links=links)
    return replace(review, **fields)


def marks(scope):
    return scope.locator("mark:not(.faded)").all_text_contents()


def opened(page, lead):
    """Follow a lead by keyboard, and return the ids and the strong marks of its passages."""
    lead.press("Enter")
    dialog = page.get_by_role("dialog")
    found = dialog.locator(".card header b").all_text_contents(), set(marks(dialog))
    page.keyboard.press("Escape")
    return found


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Write each page, for a corpus whose ids, names and labels are hostile too."""
    folder = tmp_path_factory.mktemp("pages")
    odd = Review(
        id=HOSTILE, text=f"{HOSTILE} الغرفة نظيفة " + "w" * 200, spans=[Span(1, 7, HOSTILE)]
    )
    price = Review(
        id="dear", text="Dear.", spans=[], aspect_categories=[AspectCategory("price", "negative")]
    )
    gold = [*map(hotel, range(12)), odd, price]
    goldspan.show_page(gold, folder / "reviews.html")

    # The tagger marks "Day" five times, misses "kind" twice, and turns one polarity.
    predicted = [
        *map(hotel, range(12)),
        replace(odd, spans=[]),
        replace(price, aspect_categories=[]),
    ]
    for review in predicted[:5]:
        review.spans.append(Span(44, 47, "Feature"))
    for review in predicted[5:7]:
        review.spans, review.links = review.spans[:3], review.links[:1]
    predicted[7].spans[0].polarity = "positive"
    write_reviews(predicted, folder / "predicted.jsonl")
    goldspan.evaluate(gold, folder / "predicted.jsonl", html=folder / "evaluation.html")

    # Bo never marks "hard", and Cy calls one bed positive.
    votes = [hotel(n, annotator=name, links=None) for n in range(12) for name in ("Al", "Bo", "Cy")]
    for vote in votes:
        del vote.spans[3]
    for vote in votes[1::3]:
        del vote.spans[1]
    votes[2].spans[0].polarity = "positive"
    votes += [replace(odd, annotator=HOSTILE), replace(odd, annotator="Al", spans=[])]
    offered = hotel(3, spans=[Span(*BED, "Feature"), Span(44, 47, "Feature", source="day")])
    answers = Answers(votes, prelabels={"r3": replace(offered, links=None)}, edited={("r4", "Cy")})
    answers.blind.update(("r5", name) for name in ("Al", "Bo", "Cy"))
    answers.sources["llm"] = [hotel(5, spans=[Span(*BED, "Feature")], links=None)]
    result = measure_agreement(answers)
    write_agreement_page(result, folder / "agreement.html", "round", answers)
    (folder / "agreement.txt").write_text(format_agreement(result), "utf-8")
    return folder


@pytest.mark.parametrize("name", ["reviews", "evaluation", "agreement"])
def test_a_page_fits_a_phone_in_the_dark_and_keeps_text_as_text(open_page, written, name):
    page = open_page(written / f"{name}.html", color_scheme="dark", **PHONE)
    shown = page.locator(".lead").evaluate_all(
        "(all, box) => all.map(lead => (lead.click(), box.close(), box.textContent))",
        page.query_selector("dialog"),
    )
    shown.append(page.locator("main").text_content())
    assert any(f"{HOSTILE} الغرفة" in text for text in shown)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(20, 24, 30)"
    page.emulate_media(media="print")
    assert page.evaluate(background) == "rgb(255, 255, 255)"


def test_pages_read_without_their_script(open_page, written):
    page = open_page(written / "reviews.html", java_script_enabled=False)
    assert page.locator(".card").count() == 14
    assert not page.get_by_label("Search", exact=True).is_visible()
    page = open_page(written / "evaluation.html", java_script_enabled=False)
    assert page.get_by_text("Marked “Day”").first.is_visible()


def test_the_script_marks_spans_as_python_does(open_page, tmp_path):
    chance, reviews = random.Random(0), []
    for number in range(50):
        text = "".join(chance.choices("ab <&😀𠀋é\n", k=12))
        edges = (sorted(chance.sample(range(13), 2)) for _ in range(4))
        spans = [
            Span(*each, chance.choice(["Feature", "Opinion"]), chance.choice([None, "negative"]))
            for each in edges
        ]
        links = [Link(0, 1, "negative"), Link(None, 2)]
        reviews.append(Review(id=f"r{number}", text=text, spans=spans, links=links))
    shown = (reviews_page.Shown(review, {}) for review in reviews)
    reviews_page.write_reviews_page(shown, tmp_path / "page.html", "", None)
    page = open_page(tmp_path / "page.html")
    parsed = page.evaluate(
        "all => all.map(html => new DOMParser().parseFromString(`<p>${html}`, 'text/html')"
        ".querySelector('p').innerHTML)",
        [str(to_html(each.text, each.spans, Palette(), each.links)) for each in reviews],
    )
    assert page.locator(".passage").evaluate_all("all => all.map(p => p.innerHTML)") == parsed


def test_the_filters_of_the_page_are_those_of_show(open_page, written):
    page = open_page(written / "reviews.html")
    first, status = page.locator("#reviews .card").first, page.locator("#filters output")
    page.select_option("[name=polarity]", "negative")
    assert marks(first) == ["bed", "hard"]
    assert status.inner_text().startswith("13 of 14 reviews.")
    page.select_option("[name=label]", "Feature")
    assert marks(first) == ["bed"]
    first.get_by_text("1 span in detail").press("Enter")
    first.get_by_text("linked to: hard (negative)").wait_for()
    page.select_option("[name=label]", "")
    page.select_option("[name=category]", "price")
    assert page.locator("#reviews header b").all_text_contents() == ["dear"]
    page.select_option("[name=category]", "")
    page.select_option("[name=polarity]", "")
    page.get_by_label("Min confidence").fill("0.5")
    page.get_by_label("Max confidence").fill("0.6")
    assert marks(first) == ["staff"]
    page.locator("#filters").get_by_label("Search").fill("11. DÂY")
    assert page.locator("#reviews header b").all_text_contents() == ["r11"]


def test_a_full_page_counts_all_and_says_what_it_left_out(open_page, tmp_path, monkeypatch):
    for module in (pages, reviews_page):
        monkeypatch.setattr(module, "PAGE_BYTES", 60_000)
    monkeypatch.setattr(reviews_page, "_WRITTEN_BYTES", 10_000)
    held, more = goldspan.show_page(list(map(hotel, range(1000))), tmp_path / "page.html")
    assert more and 200 < held < 1000
    assert 50_000 < (tmp_path / "page.html").stat().st_size - 30_000 < 70_000
    assert f"holds only the first {held}" in markup(tmp_path / "page.html")
    page = open_page(tmp_path / "page.html")
    assert page.locator(".legend").inner_text().count("2,000") == 2
    page.get_by_role("button", name="Show 50 more").press("Enter")
    assert page.locator("#filters output").inner_text().startswith(f"{held} reviews; the first 100")
    assert page.locator(":focus header b").inner_text() == "r50"


def test_each_kind_of_error_leads_to_its_examples(open_page, written):
    page = open_page(written / "evaluation.html")
    fixes = page.locator(".verdict li")
    # Of 49 gold spans 46 are found, so F1 without the spurious ones is 92 / 95.
    assert "Spurious Feature spans: 5. Without them, F1 would be 0.97." in fixes.first.inner_text()
    assert opened(page, fixes.first.locator(".lead")) == ([f"r{n}" for n in range(5)], {"Day"})
    for title, expected in (
        ("Missed Opinion spans", (["r5", "r6"], {"kind"})),
        ("Negative spans read as positive", (["r7"], {"bed"})),
        ("Missed links", (["r5", "r6"], {"staff", "kind"})),
        ("Category comfort with a wrong polarity", (["r7"], set())),
    ):
        assert opened(page, fixes.filter(has_text=title).locator(".lead")) == expected
    assert page.evaluate("document.activeElement.textContent") == "1"
    assert opened(page, page.locator("#categories tr", has_text="price").locator(".lead"))[0] == [
        "dear"
    ]

    table = page.locator("table", has_text="Wrong boundary").first
    for heading, first in (("Missed", "Opinion"), ("Spurious", "Feature"), ("Spurious", "Opinion")):
        table.get_by_role("button", name=heading).press("Enter")
        assert table.locator("td").first.inner_text() == first


def test_predictions_without_polarity_or_links_have_no_errors_in_them(tmp_path):
    bare = hotel(0, spans=[Span(*BED, "Feature")], links=None)
    goldspan.evaluate([hotel(0)], [bare], html=tmp_path / "page.html")
    shown = markup(tmp_path / "page.html")
    assert "Missed Opinion spans" in shown
    assert not any(words in shown for words in ("Missed links", "read as", "Polarity and links"))


def test_findings_cells_and_annotators_lead_to_their_passages(open_page, written):
    page = open_page(written / "agreement.html")
    twelve = [f"r{n}" for n in range(12)]
    assert "The weakest label, Opinion" in page.locator(".verdict").inner_text()
    assert marks(page.locator("main .card").first) == ["hard"]
    fixes = page.locator(".verdict li")
    assert opened(page, fixes.filter(has_text="as Opinion").locator(".lead")) == (twelve, {"hard"})
    assert opened(page, fixes.filter(has_text="edited").locator(".lead"))[0] == ["r4"]
    assert opened(page, page.locator("#annotators").get_by_text("Bo")) == (twelve, {"hard"})
    assert opened(page, page.locator("[title^='negative, positive'] .lead"))[0] == ["r0"]
    assert opened(page, page.locator("[title^='Opinion, (none)'] .lead"))[0] == twelve
    assert opened(page, page.locator("tr", has_text="day").locator(".lead"))[0] == ["r3"]
    recall = page.locator("tr", has_text="llm").locator(".lead")
    assert opened(page, recall)[0] == ["r5"] * 5
    assert re.search(
        r"\nllm +random +1 +1.000 +0.375", (written / "agreement.txt").read_text("utf-8")
    )

    pairs = page.locator(".heat").first
    assert pairs.locator("[title^='Al, Cy'] .lead").count() == 0
    pairs.locator("[title^='Bo, Cy'] .lead").press("ArrowRight")
    page.keyboard.press("Enter")
    assert page.locator("dialog h2").inner_text() == "Where Al and Bo differ"
    assert "There are 12 in all" in page.locator("dialog output").inner_text()
    page.locator("dialog input").fill("r7")
    assert page.locator("dialog .card").count() == 1
