"""Puts counts into words, for reasons."""

from .evidence import AspectCounts

_SINGULAR_ENDINGS = ("ss", "us", "is", "series", "lens", "news", "canvas")


def count_of(count: int, noun: str) -> str:
    """Write a count with its noun, such as "1 person" or "3 people"."""
    return f"{count:,} {noun if count == 1 else _plural(noun)}"


def of(some: int, total: int, noun: str, which: str, verb: str) -> str:
    """Say that `some` of `total` do something, with the noun and the verbs in agreement.

    >>> of(14, 16, "reviewer", "who mention(s) it", "praise")
    '14 of 16 reviewers who mention it praise'
    >>> of(1, 1, "reviewer", "who mention(s) it", "praise")
    'the one reviewer who mentions it praises'
    """
    if total == 1:
        who = f"the one {noun}"
    elif some == total and not (total == 2 and "both" in which):
        who = f"{'both' if total == 2 else f'all {total:,}'} {_plural(noun)}"
    else:
        who = f"{f'{some:,}' if some else 'none'} of {total:,} {_plural(noun)}"
    which = which.replace("(s)", "s" * (total == 1), 1)
    verb = f"does not {verb}" if (some, total) == (0, 1) else verb + "s" * (some <= 1)
    return " ".join(filter(None, [who, which, verb]))


def times(some: int, total: int) -> str:
    """Say in how many of the user's `total` reviews something occurs."""
    if some == total:
        return {1: "in your one review", 2: "in both your reviews"}.get(
            total, f"in all {total:,} of your reviews"
        )
    return f"in {some:,} of your {total:,} reviews"


def aspect_phrase(found: AspectCounts, aspect: str) -> str:
    """Say what most of an item's reviewers think of an aspect.

    >>> aspect_phrase(AspectCounts(9, 7, 1), "strings")
    '7 of 9 reviewers who mention them praise them'
    """
    many = aspect.endswith("s") and not aspect.endswith(_SINGULAR_ENDINGS)
    named, praised, faulted = found
    it = aspect if is_name(aspect) else "them" if many else "it"
    who = max(praised, faulted), named, "reviewer", f"who mention(s) {it}"
    verb, alone = ("praise", "approve") if praised > faulted else ("fault", "disapprove")
    return of(*who, alone) if is_name(aspect) else f"{of(*who, verb)} {it}"


def is_name(aspect: str) -> bool:
    """Say whether an aspect is spelled as a proper name, and so takes no article."""
    return aspect[:1].isupper() and not aspect.split()[0].isupper()


def _plural(noun: str) -> str:
    return "people" if noun == "person" else f"{noun}s"
