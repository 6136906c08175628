"""Exports mentions as Cornac's (aspect, opinion, sentiment) tuples, for each user and item."""

import re
from functools import cache
from pathlib import Path

from goldspan.corpora.errors import GoldspanError
from goldspan.corpora.files.atomic import atomic_file

from .cells import AspectIndex
from .collect import AspectCorpus

# Stands for the opinion where an aspect is judged without one, as in "there is no plot".
NO_OPINION = "(none)"
_SEPARATORS = re.compile(r"[\s,:]+")

Tuples = list[tuple[str, str, list[tuple[str, str, int]]]]


def collect_tuples(corpus: AspectCorpus, aspects: AspectIndex) -> Tuples:
    """List each user and item with their tuples.

    A user's reviews of one item share an entry, since Cornac would keep only the last.
    """
    mentions, items = corpus.mentions, list(corpus.items)
    opinions = [mentions.opinions[code] for code in mentions.link_opinion.tolist()]
    signs, bounds = mentions.link_sign.tolist(), mentions.link_bounds.tolist()
    entries: dict[tuple[str, str], dict[tuple[str, str, int], None]] = {}
    columns = mentions.review.tolist(), aspects.of_row.tolist(), mentions.sign.tolist()
    for row, (review, aspect, sign) in enumerate(zip(*columns, strict=True)):
        user, item = corpus.users[review], corpus.item[review]
        if aspect < 0 or not user or item < 0:
            continue
        said = [(opinions[link], signs[link]) for link in range(bounds[row], bounds[row + 1])]
        for opinion, sentiment in said or [(NO_OPINION, sign)] * abs(sign):
            entry = entries.setdefault((user, items[item]), {})
            entry[aspects.names[aspect], opinion, sentiment] = None
    if not entries:
        raise GoldspanError(
            "Tuples belong to a user and an item, and no review with a judged aspect has both. "
            "Name their columns with --user-column and --item-column."
        )
    return [(user, item, list(entry)) for (user, item), entry in entries.items()]


def write_tuples(tuples: Tuples, path: str | Path) -> None:
    """Write `user,item,aspect:opinion:sentiment,...`, with tabs if `path` ends in .tsv.

    Cornac's reader knows no quoting. So words lose their separators, and an id that holds one is
    refused, since a changed id would no longer meet its ratings.
    """
    separator = "\t" if Path(path).suffix.lower() == ".tsv" else ","
    plain = cache(_plain)
    with atomic_file(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        for user, item, said in tuples:
            for name in (user, item):
                if separator in name or "\n" in name or "\r" in name or name != name.strip():
                    advice = "Name a .tsv file" if separator == "," in name else "Fix the id"
                    raise GoldspanError(
                        f"Cornac could not read the id {name!r} from {path}. {advice}."
                    )
            cells = (f"{plain(aspect)}:{plain(opinion)}:{sign}" for aspect, opinion, sign in said)
            file.write(separator.join((user, item, *cells)) + "\n")


def _plain(words: str) -> str:
    """Remove separators, and leading signs that a spreadsheet would take for a formula."""
    return _SEPARATORS.sub(" ", words).lstrip(' =+-@"').rstrip() or "_"
