"""Says what the reviews show of an item, or of its tie to a user, with counts and quotes.

A method returns None where the reviews do not bear the claim out: it would rest on an item that the
user disliked, or on a minority.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from goldspan.recommend.core.sparse_rows import row_of
from goldspan.recommend.results import Quote

from .evidence import AspectCounts, Evidence
from .phrases import aspect_phrase, count_of, is_name, of, times
from .quotes import Quotes
from .wishes import Wish

_CACHED = 100_000
# An item is new if no greater share of all reviews came after its first.
_NEW = 0.25
# Fewer likes than this are not called popularity.
_POPULAR = 3


class Claim(NamedTuple):
    """The words and counts of a reason. `quotes` is called only if a quote is wanted."""

    text: str
    counts: dict[str, float]
    about: str | None = None
    quotes: Callable[[], Sequence[Quote]] = tuple


class Claims:
    """Words each kind of claim."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.data, self.quotes = evidence, evidence.data, Quotes(evidence)
        self.on_aspect = lru_cache(_CACHED)(self._on_aspect)
        self.consensus = lru_cache(_CACHED)(self._consensus)
        self._both = lru_cache(2 * _CACHED)(self._reviewed_both)

    def item(self, user: int, item: int, other: int) -> Claim | None:
        """Say what those who also reviewed `other`, one of the user's items, think of `item`."""
        evidence = self.evidence
        row = evidence.history(user).get(other)
        if row is None or self.data.verdict[row] < 0 or not (claim := self._both(item, other)):
            return None
        verb = "liked" if evidence.liked[row] else "reviewed"
        return claim._replace(text=f"you {verb} {evidence.name(other)}; {claim.text}")

    def alike(self, user: int, item: int, other: int) -> Claim | None:
        """Say that the item is of a kind with `other`, one of the user's items."""
        evidence = self.evidence
        row = evidence.history(user).get(other)
        if row is None or self.data.verdict[row] < 0:
            return None
        verb = "liked" if evidence.liked[row] else "reviewed"
        text = f"it draws the same kind of reviewers as {evidence.name(other)}, which you {verb}"
        if evidence.item_stats(item).written and evidence.item_stats(other).written:
            text = text.replace("reviewers", "reviewers and reviews", 1)
        return Claim(text, {}, self.data.items[other])

    def aspect(self, user: int, item: int, aspect: int) -> Claim | None:
        """Say that the item is praised for an aspect that the user writes about."""
        evidence = self.evidence
        named, praised, _ = evidence.aspect_counts(item, aspect)
        own = evidence.attention(user, aspect)
        if 2 * praised <= named or not (own and evidence.table.specific[aspect]):
            return None
        claim, written = self.on_aspect(item, aspect), len(evidence.history(user))
        verb = "often write" if own > 2 and 4 * own >= written else "wrote"
        text = f"you {verb} about {self.the(aspect)} ({times(own, written)}); {claim.text}"
        return claim._replace(text=text, counts={"own": own, "written": written} | claim.counts)

    def tag(self, user: int, tag: int) -> Claim | None:
        """Say that the item shares a tag with items that the user liked, or did not dislike."""
        evidence, name = self.evidence, self.evidence.table.tag_names[tag]
        rows = evidence.rows_of_user[user]
        for among, verb in (
            (evidence.liked[rows], "liked"),
            (self.data.verdict[rows] >= 0, "reviewed"),
        ):
            if count := len(tagged := evidence.tagged_among(rows[among], tag)):
                own = f"{count:,} items that" if count > 1 else f"{evidence.name(tagged[0])}, which"
                return Claim(
                    f"it is tagged “{name}”, like {own} you {verb}", {"tagged": count}, name
                )
        return None

    def user(self, user: int, item: int, other: int) -> Claim | None:
        """Say that `other`, who shares items with the user, liked the item."""
        evidence, name = self.evidence, self.data.users[other]
        if (row := evidence.history(other).get(item)) is None or self.data.verdict[row] < 0:
            return None
        shared, verb = (
            evidence.shared_items(user, other),
            "liked" if evidence.liked[row] else "reviewed",
        )
        return Claim(
            f"{name}, who reviewed {shared:,} of your items, {verb} it", {"shared": shared}, name
        )

    def popularity(self, item: int) -> Claim | None:
        """Count those who like the item, and say how many of them came lately."""
        found = self.evidence.item_stats(item)
        if not found.content or self.data.disliked_items[item]:
            return None
        verb = "liked it" if found.content == found.liked else "reviewed it"
        if found.liked < found.content < found.reviews:
            verb += " without disliking it"
        text = "it is popular: " * (found.content >= _POPULAR)
        text += f"{count_of(found.content, 'person')} {verb}"
        if found.lately:
            text += (
                " lately" if found.lately == found.content else f", {found.lately:,} of them lately"
            )
        return Claim(text, {"people": found.content, "lately": found.lately})

    def new(self, item: int) -> Claim | None:
        """Say that the item's first review is a late one."""
        if not 0 < self.evidence.item_stats(item).age <= _NEW:
            return None
        return Claim("it is new: its first review is a recent one", {})

    def quality(self, item: int) -> Claim | None:
        """Count the raters who like the item, if they are the majority."""
        found = self.evidence.item_stats(item)
        return self._ratings(item) if 2 * found.liked > found.rated else None

    def sentiment(self, item: int) -> Claim | None:
        """Count the reviews whose text is positive, if they are the majority."""
        found = self.evidence.item_stats(item)
        return self._opinions(item) if 2 * found.warm > found.judged else None

    def caveat(self, item: int) -> Claim | None:
        """Warn of an item that most do not like."""
        if not self.data.disliked_items[item]:
            return None
        found = self.evidence.item_stats(item)
        claim = self._ratings(item) if 2 * found.liked < found.rated else self._opinions(item)
        return Claim(f"{'only ' * claim.text[0].isdigit()}{claim.text}", claim.counts)

    def wish(self, item: int, wish: Wish) -> Claim:
        """Say how the item meets a wish."""
        own = self.data.item[wish.rows] == item
        rows, signs = wish.rows[own], wish.signs[own]
        if wish.kind == "avoid":
            written = self.evidence.item_stats(item).written
            text = f"none of its {written:,} written reviews" if written > 1 else "no review or tag"
            text = f"you avoid {wish.name}, and {text} brings it up"
            text += " but to deny it" * bool(len(rows))
            return Claim(text, {"named": 0, "reviews": written}, wish.name)
        found = AspectCounts(len(rows), int((signs > 0).sum()), int((signs < 0).sum()))
        told, counts = [wish.labels[item].text] if item in wish.labels else [], {}
        if 2 * found.praised > found.named:
            counts = found._asdict()
            use = f"{count_of(found.praised, 'reviewer')} use{'s' * (found.praised == 1)}"
            use += " that word or one like it"
            told.append(use if wish.mentions is None else aspect_phrase(found, wish.name))

        def quotes() -> list[Quote]:
            tagged = [] if wish.mentions is None else self.quotes.among(item, wish.mentions)
            return tagged or self.quotes.using(wish.pattern, rows[signs > 0])

        text = f"you want {wish.name}; {', and '.join(told)}"
        return Claim(text, counts, wish.name, quotes if counts else tuple)

    def the(self, aspect: int) -> str:
        """Return the aspect's name, with "the" unless it is a proper name."""
        name = self.evidence.spelling(aspect)
        return name if is_name(name) else f"the {name}"

    def _consensus(self, item: int) -> list[Claim]:
        """Name the aspects that reviewers most agree to praise, and then one that they fault."""
        table, wordless = self.evidence.table, not self.evidence.item_stats(item).written
        # A complaint that no sentence bears out is mostly the tagger's mistake.
        faults = (
            each
            for each in self._agreed(item, table.faulted)
            if each.quotes() or (wordless and each.counts["faulted"] > 2)
        )
        return [*islice(self._agreed(item, table.praised), 3), *islice(faults, 1)]

    def _agreed(self, item: int, counts: csr_array) -> Iterator[Claim]:
        """Yield the aspects on which most are of the side that `counts` counts, but the title."""
        evidence, title = self.evidence, (self.data.titles[item] or "").lower()
        aspects, votes = row_of(counts, item)
        weights = np.where(votes > 1, votes * evidence.rarity[aspects], 0)
        order = np.argsort(-weights, kind="stable")[: min(5, np.count_nonzero(weights))]
        for aspect, count in zip(aspects[order].tolist(), votes[order].tolist(), strict=True):
            name = evidence.spelling(aspect)
            if 2 * count > evidence.aspect_counts(item, aspect).named and name.lower() not in title:
                claim = self.on_aspect(item, aspect)
                yield claim._replace(text=f"{name}: {claim.text}")

    def _on_aspect(self, item: int, aspect: int) -> Claim:
        found = self.evidence.aspect_counts(item, aspect)
        side = 1 if found.praised > found.faulted else -1
        return Claim(
            aspect_phrase(found, self.evidence.spelling(aspect)),
            dict(found._asdict()),
            self.data.aspects[aspect],
            lambda: self.quotes.on_aspect(item, aspect, side),
        )

    def _reviewed_both(self, item: int, other: int) -> Claim | None:
        rows = self.evidence.shared_reviewers(item, other)[0]
        both, liked = len(rows), int(self.evidence.liked[rows].sum())
        if 2 * liked > both:
            text = f"{of(liked, both, 'person', 'who reviewed both', 'like')} this one"
        elif not self.evidence.rated[rows].any() and 2 * np.sum(self.data.verdict[rows] < 0) < both:
            text = f"{count_of(both, 'person')} reviewed both"
        else:
            return None
        return Claim(text, {"both": both, "liked": liked}, self.data.items[other])

    def _ratings(self, item: int) -> Claim:
        found = self.evidence.item_stats(item)
        text = f"{of(found.liked, found.rated, 'person', 'who rated it', 'like')} it"
        return Claim(text, {"rated": found.rated, "liked": found.liked})

    def _opinions(self, item: int) -> Claim:
        found = self.evidence.item_stats(item)
        text = f"{of(found.warm, found.judged, 'reviewer', 'with an opinion', 'speak')} well of it"
        counts: dict[str, float] = {"judged": found.judged, "warm": found.warm}
        return Claim(text, counts, None, lambda: self.quotes.on_item(item))
