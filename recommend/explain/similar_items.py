"""Says what two similar items have in common."""

import numpy as np
from scipy.sparse import csr_array, hstack

from goldspan.recommend.core.aspects import AspectTable
from goldspan.recommend.core.dataset import Array
from goldspan.recommend.core.ranking import most_similar
from goldspan.recommend.core.sparse_rows import common, row_of
from goldspan.recommend.results import Reason

from .claims import Claim, Claims
from .phrases import count_of
from .reasons import as_reasons


def described_alike(table: AspectTable, asked: int, k: int) -> tuple[Array, Array]:
    """Find similar items by the cosine of tags and aspects, where the method itself finds none."""
    described = csr_array(hstack([table.tagged, table.named.sqrt()]))
    spread = np.bincount(described.indices, minlength=described.shape[1])
    described.data *= np.log1p(described.shape[0] / spread[described.indices])
    lengths = np.sqrt(described.power(2).sum(axis=1)) + 1e-9
    cosines = described @ described[[asked]].toarray()[0] / (lengths * lengths[asked])
    return most_similar(cosines, asked, k)


def explain_similarity(claims: Claims, asked: int, item: int, most: int) -> list[Reason]:
    """Describe what two items share. The reasons have no weights, as a similarity has no parts."""
    found = (
        ("item", _reviewers(claims, asked, item)),
        ("aspect", _aspect(claims, asked, item)),
        ("tag", _tags(claims, asked, item)),
    )
    told = [(kind, None, claim) for kind, claim in found if claim]
    plain = Claim("the method finds them alike, with no reviewer, aspect or tag in common", {})
    return as_reasons(told[:most] or [("taste", None, plain)])


def _reviewers(claims: Claims, asked: int, item: int) -> Claim | None:
    evidence = claims.evidence
    own, theirs = evidence.shared_reviewers(item, asked)
    if not len(own):
        return None
    liked = evidence.liked[own] & evidence.liked[theirs]
    text = f"{count_of(len(own), 'person')} reviewed both"
    if liked.all():
        text = f"{count_of(len(own), 'person')} reviewed and liked both"
    elif liked.any():
        text += f", and {int(liked.sum()):,} liked both"
    counts: dict[str, float] = {"both": len(own), "liked": int(liked.sum())}
    return Claim(text, counts)


def _aspect(claims: Claims, asked: int, item: int) -> Claim | None:
    """Name an aspect that both are praised for or, failing that, that both have mentioned."""
    evidence = claims.evidence
    for table, verb in ((evidence.table.praised, "praise"), (evidence.table.named, "mention")):
        (own, here), (theirs, there) = row_of(table, item), row_of(table, asked)
        shared, at, other = common(own, theirs)
        rarity = evidence.rarity[shared]
        weights = np.sqrt(here[at] * there[other]) * rarity**2
        for place in np.argsort(-weights, kind="stable")[: min(5, np.count_nonzero(weights))]:
            aspect = int(shared[place])
            found = evidence.aspect_counts(item, aspect)
            if verb == "mention" or found.praised > found.faulted:
                counts: dict[str, float] = {
                    "here": int(here[at[place]]),
                    "there": int(there[other[place]]),
                }
                text = (
                    f"reviewers {verb} {claims.the(aspect)} in both "
                    f"({counts['here']:,} here, {counts['there']:,} for {evidence.name(asked)})"
                )
                claim = claims.on_aspect(item, aspect)._replace(text=text, counts=counts)
                return claim if verb == "praise" else claim._replace(quotes=tuple)
    return None


def _tags(claims: Claims, asked: int, item: int) -> Claim | None:
    evidence = claims.evidence
    shared = common(*(row_of(evidence.table.tagged, each)[0] for each in (asked, item)))[0]
    if not len(shared):
        return None
    names = [evidence.table.tag_names[tag] for tag in sorted(shared, key=evidence.tag_size)]
    more = f" and {len(names) - 4} more" if len(names) > 4 else ""
    text = f"both are tagged {', '.join(f'“{name}”' for name in names[:4])}{more}"
    return Claim(text, {"tags": len(names)}, names[0])
