"""Chooses the parts of a score to tell as reasons, and what reviewers say beside them."""

from collections.abc import Iterator, Sequence

from goldspan.recommend.core.base import NAMED_PARTS, Part
from goldspan.recommend.results import Quote, Reason

from .claims import Claim, Claims
from .wishes import Wish

# A kind of part with less than this share of all that speaks for an item is not worth a line.
_LEAST_SHARE = 0.05
# Nor is a part with less than this share of the largest of its kind.
_LEAST_OF_KIND = 0.5
_NO_REASON = Claim("nothing much speaks for it, but it is the best of what is left", {})
_TASTE = Claim("people whose taste is like yours reviewed it", {})

# A claim with its kind, and what it adds to the score.
Weighed = tuple[str, float | None, Claim]


class Explainer:
    """Writes the reasons for a recommendation. `words` are those that parts of text refer to."""

    def __init__(self, claims: Claims, words: Sequence[str] = ()) -> None:
        self._claims, self._words = claims, words

    def explain(
        self, user: int, item: int, parts: Sequence[Part], wishes: Sequence[Wish], most: int
    ) -> tuple[list[Reason], list[Reason]]:
        """Return the reasons, and what reviewers say that is no reason.

        Each wish gets a reason, and then the largest of `parts`, up to `most` in all.
        """
        told: list[Weighed] = [
            (wish.kind, float(wish.strength[item]), self._claims.wish(item, wish))
            for wish in wishes
        ]
        for kind, weight, claim in self._candidates(user, item, parts):
            if not _repeats(claim, told):
                told.append((kind, weight, claim))
                if len(told) >= most:
                    break
        told = told or [("base", None, _NO_REASON)]
        reasons = as_reasons([*told, *self._remarks(item, told)])
        return reasons[: len(told)], reasons[len(told) :]

    def _candidates(self, user: int, item: int, parts: Sequence[Part]) -> Iterator[Weighed]:
        """Yield the best claim of each kind that raises the score, the weightiest kind first."""
        kinds: dict[str, list[Part]] = {}
        for part in parts:
            if part.value > 0 and part.kind != "base":
                kinds.setdefault(part.kind, []).append(part)
        totals = {kind: sum(part.value for part in each) for kind, each in kinds.items()}
        for kind in sorted(totals, key=totals.__getitem__, reverse=True):
            if totals[kind] < _LEAST_SHARE * sum(totals.values()):
                return
            named = [part for part in kinds[kind] if part.index is not None][:NAMED_PARTS]
            if kind == "text" and len(named) > 1:
                words = ", ".join(f"“{self._words[part.index or 0]}”" for part in named[:3])
                yield kind, totals[kind], Claim(f"its reviews share topics with yours: {words}", {})
                continue
            for part in named or kinds[kind]:
                strong = not named or part.value >= _LEAST_OF_KIND * named[0].value
                if strong and (claim := self._claim(user, item, part)):
                    yield kind, part.value, claim
                    break

    def _claim(self, user: int, item: int, part: Part) -> Claim | None:
        claims = self._claims
        match part.kind, part.index:
            case "item", int(other):
                return claims.item(user, item, other)
            case "alike", int(other):
                return claims.alike(user, item, other)
            case "aspect", int(aspect):
                return claims.aspect(user, item, aspect)
            case "tag", int(tag):
                return claims.tag(user, tag)
            case "user", int(other):
                return claims.user(user, item, other)
            case "popularity", _:
                return claims.popularity(item)
            case "new", _:
                return claims.new(item)
            case "quality", _:
                return claims.quality(item)
            case "sentiment", _:
                return claims.sentiment(item)
        return _TASTE if part.kind == "taste" else None

    def _remarks(self, item: int, told: list[Weighed]) -> list[Weighed]:
        """Return a caveat, the chief praise and the chief complaint, as far as there are any."""
        remarks = {"caveat": self._claims.caveat(item)}
        for claim in self._claims.consensus(item):
            if not _repeats(claim, told):
                side = (
                    "praise" if claim.counts["praised"] > claim.counts["faulted"] else "complaint"
                )
                remarks.setdefault(side, claim)
        return [(kind, None, claim) for kind, claim in remarks.items() if claim]


def _repeats(claim: Claim, told: list[Weighed]) -> bool:
    """Say whether a claim's subject has been told of, as `filters` has by `pop filter`."""
    own, *others = (
        f" {each.about.removesuffix('s')}" if each.about else None
        for each in (claim, *(claim for _, _, claim in told))
    )
    return any(own and other and other.endswith(own) for other in others)


def as_reasons(claims: Sequence[Weighed]) -> list[Reason]:
    """Turn claims into reasons, each with a quote that no earlier one has, if it has any."""
    reasons: list[Reason] = []
    quoted: list[Quote | None] = []
    for kind, weight, claim in claims:
        quoted.append(next((quote for quote in claim.quotes() if quote not in quoted), None))
        reasons.append(
            Reason(kind, claim.text, weight, claim.about, dict(claim.counts), quoted[-1])
        )
    return reasons
