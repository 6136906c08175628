"""Measures the size of each page for 100,000 reviews, and how long Chromium takes to open it.

The reviews are those of a labelled set, numbered and repeated. Simulated people and a simulated
tagger copy their spans with errors.
"""

import shutil
from functools import cache

from harness import by_mode, chosen_parts, print_row
from harness.simulated_round import CAREFUL, SLOPPY, read_data, simulate
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

import goldspan
from goldspan.corpora import write_reviews

from common.quick import scratch  # isort: skip

SIZE = by_mode(100_000, 30)
SENTENCES, FILMS = "domains/oats-hotel/train.jsonl.gz", "imdb/spans-train.jsonl"
WHOLE = "domains/dmaste-home/train.jsonl.gz"
# Opens the passages behind the first figure, or else searches the reviews.
FIRST_USE = """() => {
    const [lead, query] = [".lead", "#filters input"].map((each) => document.querySelector(each));
    if (lead) return lead.click();
    query.value = "great";
    query.dispatchEvent(new Event("input", { bubbles: true }));
}"""


@cache
def corpus(name):
    given = read_data(name)
    return [
        replace(each, id=f"r{n}", text=f"{each.text} ({n})", item=f"item {n % 2000}")
        for n in range(SIZE)
        for each in [given[n % len(given)]]
    ]


def copies(error_rates, overlap):
    bare = [replace(each, links=None, marked=None) for each in corpus(SENTENCES)]
    return simulate(bare, error_rates, overlap)


def sentences(page):
    goldspan.show_page(corpus(SENTENCES), page)


def films(page):
    goldspan.show_page(corpus(FILMS), page)


def aspects(page):
    dated = [replace(each, time=1_500_000_000 + 1000 * n) for n, each in enumerate(corpus(WHOLE))]
    goldspan.summarise_aspects(dated, html=page)


def evaluation(page):
    predicted = [replace(each, annotator=None) for each in copies([SLOPPY], 1)]
    write_reviews(predicted, path := scratch("predicted.jsonl"))
    goldspan.evaluate(corpus(SENTENCES), path, html=page)


def agreement(page):
    goldspan.agree(copies([CAREFUL] * 12 + [SLOPPY] * 3, 2), html=page)


def browser_seconds(browser):
    """Return the CPU seconds that all of Chromium's processes have used."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
    return sum(each["cpuTime"] for each in processes["processInfo"])


def measure(write, browser):
    write(path := scratch(f"{write.__name__}.html"))
    page, seconds = browser.new_page(), []
    for step, argument in ((page.goto, path.as_uri()), (page.evaluate, FIRST_USE)):
        started = browser_seconds(browser)
        step(argument)
        page.evaluate("new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))")
        seconds.append(browser_seconds(browser) - started)
    print_row(write.__name__, path.stat().st_size / 1e6, *seconds)
    page.close()


def main():
    parts = chosen_parts(__doc__, sentences, films, aspects, evaluation, agreement)
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        print_row("page", "MB", "CPU s to open", "to use")
        for write in parts:
            measure(write, browser)


if __name__ == "__main__":
    main()
