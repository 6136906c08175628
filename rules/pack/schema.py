"""Defines what a pack's YAML file may hold."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct, structs

PACK_VERSION = 2
# The weight stands in the pack's `weights`.
Fitted = Literal["fitted"]


class _Strict(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Refuses unknown keys, and leaves default values out when written."""

    def __reduce__(self) -> tuple[Callable[[], Self], tuple[()]]:
        """Pickle without the defaults, which msgspec omits from a saved pack only by identity."""
        values = ((one, getattr(self, one.name)) for one in structs.fields(self))
        given = {one.name: value for one, value in values if value != one.default}
        return partial(type(self), **given), ()


class Repeats(_Strict, kw_only=True, frozen=True):  # type: ignore[misc]
    """Asks that a span repeat `part` of another in its review that was kept, or vetoed."""

    label: str
    part: Literal["whole", "first", "last"] = "whole"
    vetoed: bool = False


class Conditions(_Strict, kw_only=True):
    """Describes spans. Every condition that is given must hold."""

    name: str
    label: str | list[str] | None = None
    after: str | None = None
    match: str | None = None
    before: str | None = None
    not_after: str | None = None
    not_before: str | None = None
    contains: str | None = None
    within: str | None = None
    sentence: str | None = None
    review: str | None = None
    known: str | None = None
    unknown: str | None = None
    listed: str | None = None
    title: bool = False
    repeats: Repeats | None = None
    unlike: str | None = None

    @property
    def labels(self) -> list[str]:
        """Return `label` as a list, which is empty if the part names none."""
        return [self.label] if isinstance(self.label, str) else self.label or []

    def concerns(self, label: str) -> bool:
        """Say whether the part applies to the label. One that names none applies to all."""
        return self.label is None or label in self.labels


SECTIONS = ("adapt", "rules", "vetoes", "cues", "shifters", "links")
WINDOWS = ("own-words", "words-before", "words-after", "phrase", "clause", "sentence", "review")
# The weights that `sentiment` may hold, beside those of the link cues.
SENTIMENT_WEIGHTS = (
    *("linked", "neutral-if-linked"),
    *(prefix + name for prefix in ("", "opinion-") for name in ("lean", "neutral", *WINDOWS)),
    *(
        order + suffix
        for order in ("target-first", "opinion-first")
        for suffix in ("", "-distance", "-past-targets", "-past-opinions")
    ),
)
PATTERN_FIELDS = (
    *("after", "match", "before", "not_after", "not_before"),
    *("contains", "within", "sentence", "review", "nearest"),
)


class Rule(Conditions, kw_only=True):
    """Proposes spans. Without a weight, only a veto or an overlap stops them."""

    every: bool = False
    priority: Annotated[int, Meta(gt=-(2**62), lt=2**62)] = 0
    weight: float | Fitted | None = None
    examples: list[str] = []
    counterexamples: list[str] = []


class Veto(Conditions, kw_only=True):
    """Prunes the candidates that meet its conditions, whatever their score."""

    examples: list[str] = []


class Cue(Conditions, kw_only=True):
    """Adds evidence for or against a span that a weighted rule proposed."""

    score: str | None = None
    of: Literal["span", "first", "last", "each", "previous", "next", "sentence", "nearby"] = "span"
    nearest: str | None = None
    weight: float | Fitted = "fitted"


class ListMiner(Conditions, kw_only=True):
    """Fills the list `name` with scored words and phrases from the first reviews of the input."""

    measure: Literal["keyness", "share", "count"]
    against: str | None = None


class Shifter(Conditions, kw_only=True):
    """Changes the valence of an entry of the polarity list to `valence * times + plus`."""

    # The conditions read the text without the signs that the pack takes for emphasis.
    ignore_emphasis: bool = False
    times: float = 1.0
    plus: float = 0.0


class LinkCue(Conditions, kw_only=True):
    """Adds evidence that an opinion is about a target, or about the whole.

    Its conditions see the stretch from the last word of the earlier span to the first word of the
    later one. For the whole, they see the opinion.
    """

    order: Literal["target-first", "opinion-first", "whole"]
    weight: float | Fitted = "fitted"


class TermLists(_Strict, kw_only=True):
    """Gives each label's words and phrases, or the name of a file of them."""

    always: dict[str, str | list[str]] = {}
    never: dict[str, str | list[str]] = {}
    # Taken off both inherited lists.
    sometimes: dict[str, str | list[str]] = {}


class PackFile(TermLists, kw_only=True):
    """Holds one YAML file as it is written, before it is merged with what it extends."""

    version: int | None = None
    name: str | None = None
    extends: str | None = None
    labels: list[str] = []
    guideline: str = ""
    language: str | None = None
    remove: list[str] = []
    # In a model: the lists that its tagger was trained with, and weighs like any other rule.
    trained_with: TermLists | None = None
    catalog: str | None = None
    weights: str | dict[str, dict[str, float]] = {}
    lists: dict[str, str | list[str] | dict[str, float]] = {}
    patterns: dict[str, str] = {}
    adapt: list[ListMiner] = []
    rules: list[Rule] = []
    vetoes: list[Veto] = []
    cues: list[Cue] = []
    sentiment: str | dict[str, float] = {}
    shifters: list[Shifter] = []
    links: list[LinkCue] = []
