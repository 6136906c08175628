import pytest

from goldspan import summarise_aspects
from goldspan.corpora import Review, Span
from goldspan.reports import aspects_page

ODD = "</script><img src=x onerror=alert(1)>"
POWER = "power_and_charging#miscellaneous"
FILLERS = [f"part{letter}" for letter in "abcdefghijkl"]


def review(number, item, month, **says):
    text, spans = f"😀 No. {number} {ODD}. ", []
    for term, sign in says.items():
        polarity = "positive" if sign > 0 else "negative"
        category = POWER if term == "battery" else None
        spans.append(Span(len(text), len(text) + len(term), "Feature", polarity, category=category))
        text += f"{term} is {'fine' if sign > 0 else 'poor'}. "
    return Review(id=f"r{number}", text=text, item=item, time=f"2024-0{month}-05", spans=spans)


# Batteries fail from April on, mostly in `worse`. One review blames the battery of `lone`.
REVIEWS = [
    *(review(n, "worse", 1 + n // 10, battery=-1 if n >= 30 else 1, price=1) for n in range(60)),
    *(review(60 + n, "better", 1 + n // 5, battery=1 if n < 27 else -1) for n in range(30)),
    review(90, "lone", 6, battery=-1),
    review(91, ODD, 1, **dict.fromkeys(FILLERS, -1)),
]
GROUPS = {term: term for term in (*FILLERS, "battery", "price")}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    summarise_aspects(
        REVIEWS, groups=GROUPS, html=(path := tmp_path_factory.mktemp("a") / "a.html")
    )
    return path


def names(page, section):
    return page.locator(f"#{section} td.name b").all_inner_texts()


def test_the_table_opens_with_the_headlines_aspects_and_the_summarys_figures(open_page, path):
    page = open_page(path)
    assert "Most blamed: battery (34), parta (1), partb (1)" in page.inner_text("#headline")
    assert "Most praised: price (60), battery (57)" in page.inner_text("#headline")
    assert names(page, "aspects") == ["battery", *FILLERS[:10], "price"]
    assert names(page, "categories") == [POWER]
    score = summarise_aspects(REVIEWS, groups=GROUPS).overall[0]
    row = page.inner_text("#aspects tbody tr")
    assert f"{score.share:.0%}{score.low:.0%}–{score.high:.0%}" in row
    assert "blame rising" in row
    page.click("#aspects th:has-text('Praise') button")
    assert (names(page, "aspects")[:2], len(names(page, "aspects"))) == (["price", "battery"], 14)
    page.fill("#aspects input", "ARTG")
    assert names(page, "aspects") == ["partg"]


def test_items_are_ranked_compared_and_opened_by_keyboard(open_page, path):
    page = open_page(path)
    assert names(page, "items") == ["worse", "better", ODD, "lone"]
    page.select_option("#items select", "battery")
    assert names(page, "items") == ["worse", "better", "lone"]
    page.click("#items th:has-text('Share') button")
    assert names(page, "items") == ["better", "worse", "lone"]
    for name in ("worse", "better"):
        page.get_by_label(f"Compare {name}").press("Space")
    assert "30 / 30" in page.inner_text("#comparison tbody tr")
    assert "3 / 27" in page.inner_text("#comparison tbody tr")
    page.press("#items td.name button", "Enter")
    assert "Most blamed: battery (3)" in page.inner_text("#headline")
    page.press("#headline button", "Enter")
    assert page.locator("dialog .card header b").all_inner_texts() == ["r87", "r88", "r89"]
    assert page.locator("dialog mark").all_inner_texts() == ["battery"] * 3


def test_a_period_leads_to_its_reviews_and_a_phone_needs_no_scrolling_aside(open_page, path):
    page = open_page(path, viewport={"width": 375, "height": 700})
    assert "0.0% of reviews before 2024-04, and 74% since" in page.inner_text("#time")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert (
        page.evaluate("(w => w.scrollWidth - w.clientWidth)(aspects.querySelector('.wide'))") == 0
    )
    name, cell = (
        page.locator(f"#categories {each}").bounding_box() for each in (".name b", "td.name")
    )
    assert name["x"] + name["width"] <= cell["x"] + cell["width"]
    page.click("#time .lead.blame")
    assert "in 2024-04 (10 of 15)" in page.inner_text("dialog h2")
    assert page.locator("dialog .card").count() == 10


def test_a_full_page_keeps_its_counts_and_says_what_it_left_out(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr(aspects_page, "PAGE_BYTES", 6000)
    summarise_aspects(REVIEWS, groups=GROUPS, html=tmp_path / "a.html")
    page = open_page(tmp_path / "a.html")
    assert "counts all 254 mentions, and holds the passages of" in page.inner_text("footer")
    assert page.inner_text("#aspects q") == "battery is poor."
    page.click("#headline button")
    assert "There are 34 in all" in page.inner_text("dialog output")


def test_corrected_counts_are_shown_with_their_ranges(open_page, tmp_path):
    gold = [review(n, "worse", 1, battery=-1, price=1) for n in range(30)]
    gold = [
        Review(id=g.id, text=r.text, spans=g.spans) for g, r in zip(gold, REVIEWS, strict=False)
    ]
    summary = summarise_aspects(REVIEWS, groups=GROUPS, gold=gold, html=tmp_path / "a.html")
    battery = next(each for each in summary.overall if each.aspect == "battery")
    row = open_page(tmp_path / "a.html").inner_text("#aspects tbody tr")
    assert battery.blame > 60
    assert f"≈{battery.blame}\n{battery.correction.blame_low}–" in row


def test_without_quotes_the_page_holds_no_text(tmp_path, path):
    summarise_aspects(REVIEWS, quotes=0, html=tmp_path / "a.html")
    assert "is poor" in path.read_text()
    assert "is poor" not in (tmp_path / "a.html").read_text()
