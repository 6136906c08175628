"""Rounds with answers given in a browser, on a laptop's screen."""

import json
import re

import pytest
from playwright.sync_api import expect

from goldspan.annotate.label_studio.server import LocalServer
from goldspan.corpora import Link, Review, Span, read_reviews, write_reviews
from goldspan.corpora.record import AspectCategory
from goldspan.workflows.annotation.rounds import open_round, pull_round
from goldspan.workflows.answers import load_answers

from .calls import project_of, sign_up, work
from .editor import Editor

pytestmark = pytest.mark.server


def marks(review):
    return [(review.text[s.start : s.end], s.label, s.polarity) for s in review.spans]


def brightness(colour):
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 765


def test_from_a_first_visit_to_a_ruling(cli, studio, silver, tmp_path, page, token):
    shown = cli("studio", "start").stdout
    assert studio.password in shown and studio.invite in shown and token not in shown
    folder, team = tmp_path / "round1", tmp_path / "team.txt"
    team.write_text("ann01@example.org\nann02@example.org\n")
    opened = cli("round", "open", silver, folder, "--size", 2, "--annotators", team, "--overlap", 2)
    links = {line.split()[0]: line.split()[-1] for line in opened.stdout.splitlines()[1:]}
    _, second = (sign_up(studio, email) for email in links)

    editor = Editor(page, studio, "ann01@example.org", links["ann01@example.org"])
    editor.wait_for("Review 1 of 2")
    for words in ("press a label's number", "To remove a link", "a real person's name"):
        editor.shows(words)
    editor.finish("skip")
    editor.wait_for("Review 2 of 2")
    assert editor.signs() == ["plot−", "dull", "Lupino"]

    # The key of a sign that the span has keeps it, and a number leaves the selected span alone.
    editor.select("plot")
    editor.press("q", "q")
    editor.shows("Press Esc before you mark another")
    editor.press("4", "a")
    editor.double_click("shines")
    editor.select("Lupino")
    editor.press("Shift+1", "3")
    editor.double_click("times")
    assert editor.signs() == ["times?", "plot+", "dull", "Lupino", "shines+"]
    editor.select("times")
    editor.press("Backspace")

    editor.link("shines", "Lupino")
    page.get_by_text("Relations", exact=True).first.click()
    number = editor.span("dull").get_attribute("data-index")
    row = page.locator(".lsf-relations__item").first
    expect(row).to_contain_text(f"{number}Opinion")
    row.hover()
    row.get_by_label("Delete Relation").click()
    editor.finish()

    editor.wait_for("Review 1 of 2")
    assert json.loads(cli("round", "pull", folder, "--json").stdout)["new"] == 1
    (vote,) = load_answers(folder).votes
    corrected = [
        ("plot", "Feature", "positive"),
        ("dull", "Opinion", None),
        ("Lupino", "Person", None),
        ("shines", "Opinion", None),
    ]
    assert (marks(vote), vote.links) == (corrected, [Link(2, 3, "positive")])
    editor.finish()
    page.get_by_text("No More Tasks Left").wait_for()
    page.goto(studio.url)
    expect(page.get_by_role("link", name="round1: ann01")).to_contain_text("2 of 2")

    assert work(second, links["ann02@example.org"]) == 2
    cli("round", "pull", folder)
    agreement = json.loads(cli("agree", folder, "--json").stdout)
    assert (agreement["annotators"], agreement["reviews"]) == (2, 2)
    assert agreement["span_f1"] == pytest.approx(10 / 13, abs=1e-3)
    cli("curate", folder, "-o", tmp_path / "gold.jsonl")
    assert vote.id not in [review.id for review in read_reviews(tmp_path / "gold.jsonl")]

    # The supervisor works in the dark theme.
    sent = cli("round", "adjudicate", folder, "--supervisor", "chief@example.org")
    sign_up(studio, "chief@example.org")
    page.context.clear_cookies()
    editor = Editor(page, studio, "chief@example.org", sent.stdout.split()[-1])
    editor.wait_for("Review 1 of 1")
    page.get_by_text("Light", exact=True).click()
    editor.shows("2 people answered, and differ here")
    editor.select("plot")
    editor.press("w", "Escape")
    style = "(one, part) => getComputedStyle(one, part)"
    paper = page.locator(".gs-tools").evaluate(f"{style}.backgroundColor")
    inks = [editor.span("plot").evaluate(f"{style}.color", one) for one in ("::before", "::after")]
    inks += [page.locator(one).first.evaluate(f"{style}.color") for one in (".gs-dispute *", "kbd")]
    assert brightness(paper) < 0.2 and min(map(brightness, inks)) > 0.6
    editor.finish()
    cli("round", "pull", folder)
    cli("curate", folder, "-o", tmp_path / "gold.jsonl")
    gold = {review.id: review for review in read_reviews(tmp_path / "gold.jsonl")}
    assert len(gold) == 2 and marks(gold[vote.id])[0] == ("plot", "Feature", "negative")

    kept = [LocalServer().log, *(path for path in folder.rglob("*") if path.is_file())]
    secrets = (token, studio.password, studio.invite.split("=")[1])
    assert not [path for path in kept if any(secret in path.read_text() for secret in secrets)]


def test_the_lead_hears_of_flaws_in_a_blind_answer(cli, studio, tmp_path, page):
    review = Review(id="test/neg/9498_1", text="The sound track drowns the acting.", rating=1)
    write_reviews([review], tmp_path / "raw.jsonl")
    folder, email = tmp_path / "flaws", "ann04@example.org"
    (person,) = open_round(tmp_path / "raw.jsonl", folder, [email]).people
    sign_up(studio, email)
    editor = Editor(page, studio, email, person.link)
    editor.wait_for("Nothing is pre-filled")
    for words in ("act", "sound track", "track"):
        editor.press("1", "w")
        editor.drag_over(words)
    editor.shows("remove one of those with a red frame")
    editor.link("act", "sound")
    editor.finish()

    page.goto(person.link.partition("?")[0])
    page.get_by_text("The sound track drowns").wait_for()
    assert "9498_1" not in page.content()
    page.get_by_text("The sound track drowns").click()
    editor.wait_for("Review 1 of 1")
    editor.shows("Changes count only once you press Update")
    editor.select("act")
    with page.expect_response(lambda reply: "/drafts" in reply.url):
        editor.press("Backspace")

    told = cli("round", "status", folder).stderr
    for problem in ("left without Update", "[act] is part of a word", "and [track] overlap"):
        assert problem in told
    assert "joins no Opinion to a target" in told and pull_round(folder).people[0].drafts == 1


def test_a_schemas_labels_and_categories_in_three_scripts(studio, api, tmp_path, page):
    room, staff = 'Room & "bath"', "前台, staff"
    fillers = {f"Label {number}": "" for number in range(8)}
    schema = {
        "guideline": "حدد الغرفة.",
        "labels": {
            room: "the room, from $US 50",
            "Opinion": "",
            **fillers,
            staff: "who works there",
        },
        "categories": {"comfort": "how well one sleeps", "service": "", "price": ""},
    }
    # Each text, with its pre-filled room and the staff to mark.
    texts = {
        "床很舒服，但是前台服务员态度很差。": ("床", "服务员"),
        "السرير مريح جدا، لكن الموظفون غير ودودين (wifi 5G).": ("السرير", "الموظفون"),
        "बिस्तर आरामदायक था, लेकिन कर्मचारी रूखे थे।": ("बिस्तर", "कर्मचारी"),
    }
    comfort = AspectCategory("comfort", "positive")
    reviews = [
        Review(
            id=bed,
            text=text,
            spans=[Span(0, len(bed), room, "positive", category="comfort")],
            aspect_categories=[comfort],
        )
        for text, (bed, _) in texts.items()
    ]
    write_reviews(reviews, tmp_path / "tagged.jsonl")
    folder, email = tmp_path / "scripts", "ann03@example.org"
    status = open_round(tmp_path / "tagged.jsonl", folder, [email], blind=0, schema=schema)
    sign_up(studio, email)
    editor = Editor(page, studio, email, status.people[0].link)
    side = page.locator(".gs-side")
    guideline = side.get_by_text(schema["guideline"])
    ends = [box["x"] + box["width"] for box in (guideline.bounding_box(), side.bounding_box())]
    assert ends[0] == pytest.approx(ends[1], abs=2)  # Arabic begins at the right.
    for number in (1, 2, 3):
        editor.wait_for(f"Review {number} of 3")
        _, waiter = texts[page.locator(".lsf-htx-richtext").text_content()]
        page.get_by_title(f"{staff} (negative)").click()  # The eleventh label has no keys.
        editor.drag_over(waiter)
        editor.select(waiter)
        page.locator("input[name=service]").click()
        editor.finish()

    assert pull_round(folder).new == 3
    votes = load_answers(folder).votes
    for vote in votes:
        bed, waiter = texts[vote.text]
        assert marks(vote) == [(bed, room, "positive"), (waiter, staff, "negative")]
        assert [span.category for span in vote.spans] == ["comfort", "service"]
        assert vote.aspect_categories == [comfort, AspectCategory("service", "negative")]

    # Every kind of export reads alike with no round at hand, and loses only spans' categories.
    expected = {vote.id: (email, marks(vote), comfort, None) for vote in votes}
    for kind, name in (("JSON", "all.json"), ("JSON_MIN", "min.json"), ("CSV", "table.csv")):
        path = f"/api/projects/{project_of(status.people[0].link)}/export"
        (tmp_path / name).write_bytes(api.get(path, params={"exportType": kind}).content)
        for records in (read_reviews(tmp_path / name), load_answers(tmp_path / name).votes):
            read = {r.id: (r.annotator, marks(r), r.aspect_categories[0], r.meta) for r in records}
            assert read == expected
