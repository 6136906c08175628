"""Finds the items that meet what someone wants and avoids."""

import re
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from goldspan.corpora.errors import GoldspanError
from goldspan.corpora.mentions import is_negated, normal_term
from goldspan.recommend.core.aspects import AspectTable
from goldspan.recommend.core.dataset import UNKNOWN, Array, Dataset

from .words import inflections, whole_words

# Maps a wish to other words: 0 for one that means it, 1 for praise of it, and -1 for blame.
Meanings = Callable[[str], Mapping[str, int]]
# A word is taken for an aspect if it is tagged as one in this share of the reviews that use it.
_TAGGED_SHARE = 0.2
# A share of an item's reviews is shrunk as if by this many more.
_DAMPING = 5
# How well a wish is met by a tag, by a word of a longer tag, and by a word of the title.
_TAG, _IN_TAG, _IN_TITLE = 1.0, 0.7, 0.3


class Label(NamedTuple):
    """Says which tag or title meets a wish, and how well."""

    text: str
    strength: float


class Wish(NamedTuple):
    """Holds one requirement, and what the reviews, tags and titles say of it."""

    kind: Literal["want", "avoid"]
    name: str
    # For each item: whether it meets the wish, how well (0 to 1), and a tag or title that says so.
    met: Array
    strength: Array
    labels: dict[int, Label]
    # The reviews that bring it up, and for each 1 if it speaks for it, -1 if against, and else 0.
    rows: Array
    signs: Array
    # The mentions of it, if it is an aspect that reviews judge, and else None.
    mentions: Array | None
    # The words that speak for it.
    pattern: re.Pattern[str]


class WishFinder:
    """Looks typed wishes up among aspects, categories, tags, titles and the reviews' words."""

    def __init__(self, data: Dataset, table: AspectTable, meanings: Meanings | None) -> None:
        self._data, self._table, self._meanings = data, table, meanings or (lambda name: {})
        self._wanted, self._avoided = lru_cache(64)(self._want), lru_cache(64)(self._avoid)

    def __call__(self, want: str | Sequence[str], avoid: str | Sequence[str]) -> list[Wish]:
        """Return the wishes. A text may hold several names, with commas between them."""
        wanted, avoided = _names(want), _names(avoid)
        for name in avoided:
            if set(inflections(name)) & set(wanted):
                raise GoldspanError(f"{name!r} is both wanted and avoided. Drop one.")
        return [*map(self._wanted, wanted), *map(self._avoided, avoided)]

    def _want(self, name: str) -> Wish:
        """Require that most who bring it up speak for it, or else a tag or a title."""
        data, (same, praise, blame) = self._data, self._words(name)
        mentions, uses, categories = self._mentions(same), self._uses(same), self._categories(same)
        at, scores = data.mentions.row[mentions], data.mentions.score[mentions]
        judged = {row: -sign for row, sign in self._uses(blame).items()}
        judged |= {row: sign + judged.get(row, 0) for row, sign in self._uses(praise).items()}
        is_aspect = scores.any() and len(set(at.tolist())) >= _TAGGED_SHARE * len(uses)
        if is_aspect := bool(is_aspect or categories or judged):
            totals = np.sign(np.bincount(at, scores, len(data)))
            said = judged | categories | {row: int(totals[row]) for row in at.tolist()}
        else:
            said = dict.fromkeys(at.tolist(), 1) | uses
            said = {row: min(sign, data.verdict[row] >= 0) for row, sign in said.items()}
        rows, signs = _columns(said)
        named, praised, faulted = (self._count(rows[each]) for each in (..., signs > 0, signs < 0))
        written = self._count(np.flatnonzero(self._written))
        # A title may hold the word by chance, so the item's reviews must use it too, if it has any.
        labels = self._labels(same, (self._count(_columns(uses)[0]) > 0) | (written == 0))
        if not (said or uses or labels):
            raise self._unknown(name)
        labelled = np.zeros(len(data.items))
        labelled[list(labels)] = [label.strength for label in labels.values()]
        strength = (praised - faulted).clip(0) / (np.maximum(written, named) + _DAMPING)
        strength = np.maximum(strength / strength.max(initial=1e-9), labelled)
        met = (2 * praised > named) | ((labelled > 0) & (faulted <= praised))
        tagged, pattern = mentions if is_aspect else None, whole_words(praise or same)
        return Wish("want", name, met, strength, labels, rows, signs, tagged, pattern)

    def _avoid(self, name: str) -> Wish:
        """Require that nothing brings it up but to deny it, of an item that something describes."""
        data, (same, _, blame) = self._data, self._words(name)
        mentions = self._mentions(same)
        said = self._uses([*same, *blame])
        for row, start in zip(
            *(each[mentions].tolist() for each in (data.mentions.row, data.mentions.start)),
            strict=True,
        ):
            if start == UNKNOWN or not is_negated(data.texts[row], start):
                said[row] = 1
        said |= {row: 1 for row, sign in self._categories(same).items() if sign < 0}
        labels = self._labels(same, np.ones(len(data.items), bool))
        if not (said or labels):
            raise self._unknown(name)
        rows, signs = _columns(said)
        met = (self._count(np.flatnonzero(self._written)) > 0) | (
            self._table.tagged.sum(axis=1) > 0
        )
        met[[*data.item[rows[signs > 0]], *labels]] = False
        return Wish(
            "avoid", name, met, np.zeros(len(met)), {}, rows, signs, None, whole_words(same)
        )

    def _words(self, name: str) -> tuple[list[str], list[str], list[str]]:
        """Return the words that mean `name`, those that praise it, and those that blame it."""
        meanings = {**self._meanings(name), name: 0}
        same, praise, blame = ([w for w in meanings if meanings[w] == sign] for sign in (0, 1, -1))
        return [form for word in same for form in inflections(word)], praise, blame

    def _uses(self, words: list[str]) -> dict[int, int]:
        """Map each review that uses any of the words to 1, or to -1 if it only denies them."""
        if not words:
            return {}
        # A plain search for how the words begin spares most texts the slower pattern.
        pattern, openings = whole_words(words), {word.split()[0][:5] for word in words}
        found = {}
        for row, text in enumerate(self._data.texts):
            if text and any(map(text.lower().__contains__, openings)):
                # To name "Funny Face" is not to call it funny.
                title = self._data.titles[self._data.item[row]] or ""
                text = text.replace(title, "") if " " in title else text
                denied = [is_negated(text, use.start()) for use in pattern.finditer(text)]
                if denied:
                    found[row] = -1 if all(denied) else 1
        return found

    def _mentions(self, words: list[str]) -> Array:
        """Return the mentions of the aspects that have one of the words as a name or a term."""
        data = self._data
        pairs = zip(data.terms, data.term_aspects, strict=True)
        names = {aspect for term, aspect in pairs if term in words or aspect.lower() in words}
        return np.flatnonzero(
            np.isin(data.mention_aspect, np.searchsorted(data.aspects, list(names)))
        )

    def _categories(self, words: list[str]) -> dict[int, int]:
        """Map each review that judges a category with one of the words in its name to the sign."""
        pattern = whole_words(words)
        return {
            row: sign
            for row, judged in enumerate(self._data.categories)
            for category, sign in (judged or {}).items()
            if pattern.search(category.replace("_", " "))
        }

    def _labels(self, words: list[str], by_title: Array) -> dict[int, Label]:
        """Say for each item whose tag, or else title, has one of the words, which it is."""
        data, pattern = self._data, whole_words(words)
        labels = {
            item: Label("its title says so", _IN_TITLE)
            for item, title in enumerate(data.titles)
            if title and by_title[item] and pattern.search(title)
        }
        tags = {tag for tag in self._table.tag_names if _affirms(pattern, tag)}
        for item, own in enumerate(data.tags if tags else ()):
            if found := tags.intersection(own):
                tag = min(sorted(found), key=len)
                strength = _TAG if pattern.fullmatch(tag) else _IN_TAG
                labels[item] = Label(f"it is tagged “{tag}”", strength)
        return labels

    def _count(self, rows: Array) -> Array:
        return np.bincount(self._data.item[rows], minlength=len(self._data.items))

    @cached_property
    def _written(self) -> Array:
        """Mark the reviews that have text or, as tuples do, mentions."""
        written = np.fromiter(map(bool, self._data.texts), bool, len(self._data))
        written[self._data.mentions.row] = True
        return written

    def _unknown(self, name: str) -> GoldspanError:
        data, tags = self._data, self._table.tag_names
        if not (data.terms or tags):
            return GoldspanError(
                f"The recommender knows no aspects or tags, so {name!r} cannot be looked for. "
                "Fit it on reviews with text, or with item metadata."
            )
        usual = [data.aspects[each] for each in self._table.commonest[:8]]
        near = get_close_matches(name, {*data.terms, *tags}, 5, 0.75) or usual or tags[:8]
        return GoldspanError(f"No review or tag names {name!r}. Try {', '.join(map(repr, near))}.")


def _names(typed: str | Sequence[str]) -> list[str]:
    texts = [typed] if isinstance(typed, str) else typed
    names = (normal_term(name) for text in texts for name in re.split("[,，、،]", text))
    return list(dict.fromkeys(filter(None, names)))


def _affirms(pattern: re.Pattern[str], text: str) -> bool:
    return any(not is_negated(text, use.start()) for use in pattern.finditer(text))


def _columns(signs: Mapping[int, int]) -> tuple[Array, Array]:
    return np.array(list(signs), np.intp), np.array(list(signs.values()), np.int8)
