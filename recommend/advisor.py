"""A fitted recommender as people use it: by names, with titles and reasons."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple, Self

import numpy as np

from goldspan.corpora.errors import GoldspanError
from goldspan.corpora.files.locations import plain
from goldspan.corpora.results import ResultStream

from .core.base import Part, Recommender
from .core.dataset import UNKNOWN, Array
from .core.ranking import batches, best
from .explain.claims import Claims
from .explain.evidence import Evidence
from .explain.phrases import count_of
from .explain.reasons import Explainer
from .explain.similar_items import described_alike, explain_similarity
from .explain.wishes import Meanings, Wish, WishFinder
from .lookup import find_item, users_like
from .results import Reason, Recommendation, RecommendationList
from .storage import save_recommender

Names = str | Sequence[str]
REASONS = 3
# Beside a want, which adds up to 1, the most that a history or mere popularity adds.
_HISTORY, _POPULARITY = 0.6, 0.3


class _Ranked(NamedTuple):
    items: list[int]
    scores: list[float]
    # What the method's scores were multiplied by before wants were added.
    factor: float = 1.0
    note: str | None = None


class Advisor:
    """Recommends items to users by their ids, with titles and reasons.

    `fit_recommender` and `load_recommender` return one. `model` is the fitted method, which works
    with indexes and arrays. `meanings` gives the other words by which a wish may be met.
    """

    def __init__(self, model: Recommender[Any], meanings: Meanings | None = None) -> None:
        self.model, self._data = model, model.data
        self._find_wishes = WishFinder(model.data, model.aspects, meanings)

    def __repr__(self) -> str:
        data = self._data
        return f"<Advisor: {self.model.name}, {len(data.users):,} users, {len(data.items):,} items>"

    @property
    def users(self) -> list[str]:
        """List the ids of the users that it was fitted on."""
        return list(self._data.users)

    @property
    def items(self) -> list[str]:
        """List the ids of the items in the catalogue."""
        return list(self._data.items)

    @property
    def aspects(self) -> list[str]:
        """List the aspects that can be wanted or avoided, the most reviewed first."""
        return [self._data.aspects[each] for each in self.model.aspects.commonest]

    def prepared(self) -> Self:
        """Build the indexes now, so that the first answer is as quick as the others."""
        self.top(next(iter(self._data.users), None), 3)
        return self

    def knows(self, user: str | int) -> bool:
        """Say whether `user` wrote any of the reviews that it was fitted on."""
        return str(user) in self._data.user_index

    def users_like(self, typed: str) -> list[str]:
        """List up to three users whose ids resemble `typed`."""
        return users_like(self._data, typed)

    def top(
        self,
        user: str | int | None = None,
        k: int = 10,
        *,
        want: Names = (),
        avoid: Names = (),
        reasons: int = REASONS,
    ) -> RecommendationList:
        """Recommend the best items that `user` has not reviewed.

        `user` is an id. None, or an unknown id, gets the cold-start list.
        `k` is the number of items.
        `want` names aspects, categories, tags or words that an item must be praised or known for,
            in a list or with commas between them. The list's `note` says if too few items are.
        `avoid` names, in the same way, what its reviews, tags and title must not bring up.
        `reasons` is the most reasons for each item. With 0 there are none, which is quicker.
        """
        return next(self.top_all([user], k, want=want, avoid=avoid, reasons=reasons))

    def top_all(
        self,
        users: Iterable[str | int | None] | None = None,
        k: int = 10,
        *,
        want: Names = (),
        avoid: Names = (),
        reasons: int = REASONS,
    ) -> ResultStream[RecommendationList]:
        """Yield a list for each of `users`, or for every known user if that is None.

        `k`, `want`, `avoid` and `reasons` are as for `top`.
        """
        _check(k, reasons)
        data = self._data
        names = data.users if users is None else [None if u is None else str(u) for u in users]
        if not data.users and (users is None or any(name is not None for name in names)):
            raise GoldspanError(
                "The reviews that this recommender was fitted on name no users. Ask for items "
                "with --want or `recommend similar`, or fit it again with --user-column."
            )
        lists = self._lists(names, k, self._find_wishes(want, avoid), reasons)
        return ResultStream(lists, RecommendationList)

    def similar(
        self, item: str | int, k: int = 10, *, reasons: int = REASONS
    ) -> RecommendationList:
        """List the `k` items most like `item`, an id or a title.

        Each has at most `reasons` reasons, which say what the two share.
        """
        _check(k, reasons)
        asked = find_item(self._data, str(item))
        items, scores = self.model.similar(asked, k)
        if not len(items):
            items, scores = described_alike(self.model.aspects, asked, k)
        found = [
            self._named(
                other,
                rank,
                score,
                explain_similarity(self._claims, asked, other, reasons) if reasons else [],
            )
            for rank, (other, score) in enumerate(
                zip(items.tolist(), scores.tolist(), strict=True), 1
            )
        ]
        name = self._data.titles[asked] or self._data.items[asked]
        return RecommendationList(
            heading=f"Similar to {name}", like=self._data.items[asked], recommendations=found
        )

    def predict(self, user: str | int, item: str | int) -> float | None:
        """Predict the rating that `user` would give `item`.

        Both are ids, and either may be new. It returns None if the reviews had no ratings.
        """
        pair = (
            self._data.user_index.get(str(user), UNKNOWN),
            self._data.item_index.get(str(item), UNKNOWN),
        )
        rating = float(self.model.predict([pair[0]], [pair[1]])[0])
        return None if np.isnan(rating) else rating

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the recommender into `folder`, with the reviews that its reasons quote."""
        save_recommender(self.model, plain(folder))

    def _lists(
        self, names: Sequence[str | None], k: int, wishes: list[Wish], reasons: int
    ) -> Iterator[RecommendationList]:
        data = self._data
        users = np.array([data.user_index.get(name or "", UNKNOWN) for name in names], np.intp)
        for batch in batches(len(users), 4 * len(data.items)):
            chosen = users[batch]
            ranked = self._meeting(wishes, chosen, k) if wishes else self._plain(chosen, k)
            for name, user, each in zip(names[batch], chosen.tolist(), ranked, strict=True):
                why = self._why(user, each, wishes, reasons)
                unknown = name is not None and user == UNKNOWN
                yield RecommendationList(
                    heading=_heading(name, unknown, wishes),
                    user=name,
                    unknown_user=unknown,
                    note=each.note,
                    recommendations=[
                        self._named(item, place + 1, each.scores[place], *why[place])
                        for place, item in enumerate(each.items)
                    ],
                )

    def _plain(self, users: Array, k: int) -> Iterator[_Ranked]:
        for items, scores in zip(*self.model.top(users, k), strict=True):
            kept = items != UNKNOWN
            yield _Ranked(items[kept].tolist(), scores[kept].tolist())

    def _meeting(self, wishes: list[Wish], users: Array, k: int) -> Iterator[_Ranked]:
        """Rank the items that meet all wishes, by how well they do and by the method's scores.

        Methods score on any scale, so each user's scores are first rescaled to a fixed range.
        """
        met = np.all([wish.met for wish in wishes], axis=0)
        added = np.sum([wish.strength for wish in wishes], axis=0)
        disliked = self._data.disliked_items
        for user, own in zip(users.tolist(), self.model.scores(users).astype(float), strict=True):
            unseen = np.ones(len(own), bool)
            unseen[self._data.item[self._evidence.rows_of_user[user]]] = False
            rest = own[unseen & ~disliked] if (unseen & ~disliked).any() else own
            middle = rest.min() if user == UNKNOWN else np.median(rest)
            length = _POPULARITY if user == UNKNOWN else _HISTORY
            factor = length / (float(rest.max() - middle) or float(np.ptp(rest)) or 1.0)
            scores = np.where(unseen & met, factor * (own - middle) + added, -np.inf)
            items = best(scores[None], k)[0][0]
            items = items[items != UNKNOWN]
            short = len(items) < min(k, unseen.sum())
            note = _shortfall(wishes, len(items), int(met.sum())) if short else None
            yield _Ranked(items.tolist(), scores[items].tolist(), factor, note)

    def _why(
        self, user: int, ranked: _Ranked, wishes: list[Wish], most: int
    ) -> list[tuple[list[Reason], list[Reason]]]:
        if not most:
            return [([], []) for _ in ranked.items]
        found = self.model.list_parts(user, ranked.items)
        if ranked.factor != 1:
            found = [
                [Part(kind, value * ranked.factor, at) for kind, value, at in each]
                for each in found
            ]
        return [
            self._explainer.explain(user, item, parts, wishes, most)
            for item, parts in zip(ranked.items, found, strict=True)
        ]

    def _named(self, item: int, rank: int, score: float, *told: list[Reason]) -> Recommendation:
        return Recommendation(self._data.items[item], rank, score, self._data.titles[item], *told)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self._data, self.model.aspects)

    @cached_property
    def _claims(self) -> Claims:
        return Claims(self._evidence)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self._claims, self.model.words)


def _heading(name: str | None, unknown: bool, wishes: list[Wish]) -> str:
    sides = {
        kind: [wish.name for wish in wishes if wish.kind == kind] for kind in ("want", "avoid")
    }
    asked = " and ".join(f"{verb}s {', '.join(names)}" for verb, names in sides.items() if names)
    if name is None:
        return f"For someone who {asked}" if asked else "For anyone"
    who = f"For a new user ({name} is unknown)" if unknown else f"For {name}"
    return f"{who}, who {asked}" if asked else who


def _shortfall(wishes: list[Wish], listed: int, met: int) -> str:
    """Say that no further item meets the wishes, and how many meet each one alone."""
    what = "this wish" if len(wishes) == 1 else "all these wishes"
    unseen = " that you have not reviewed" * (met > listed)
    text = f"Nothing{' else' * bool(listed)}{unseen} meets {what}."
    alone = [f"{wish.kind} {wish.name}: {count_of(int(wish.met.sum()), 'item')}" for wish in wishes]
    return f"{text} One at a time, {'; '.join(alone)}." if len(wishes) > 1 else text


def _check(k: int, reasons: int) -> None:
    if k < 1 or reasons < 0:
        raise GoldspanError(f"k must be 1 or more and reasons 0 or more, not {k} and {reasons}.")
