"""Holds a loaded rule pack."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from goldspan.rules.matcher.compiler import CompiledPatterns
from goldspan.rules.matcher.pattern import Pattern
from goldspan.rules.matcher.wordlist import Lexicon, WordList
from goldspan.rules.terms import TermFinder, Terms
from goldspan.syntax.language import ENGLISH, ENGLISH_WORDS

from .schema import SECTIONS, Conditions, Cue, LinkCue, ListMiner, Rule, Shifter, Veto

T = TypeVar("T")

PACK_FILE = "pack.yaml"
BUILT_IN = ("movie", "restaurant", "laptop", "generic")
BUILT_IN_FOLDER = Path(__file__).parents[1] / "packs"
# The list and the patterns that sentiment is read with.
POLARITY_LIST = "polarity"
CONTRAST_PATTERN, PAUSE_PATTERN, JOINED_PATTERN = "contrast", "pause", "joined-targets"
EMPHASIS_PATTERN = "emphasis-signs"


@dataclass
class Pack:
    """Holds a rule pack, merged with the packs that it extends. `load_pack` makes one."""

    name: str = ""
    labels: list[str] = field(default_factory=list)
    guideline: str = ""
    # A language code, if the pack states one.
    language: str | None = None
    catalog: Path | None = None
    # For each label: `bias`, `threshold`, and the weights of rules and cues by name.
    weights: dict[str, dict[str, float]] = field(default_factory=dict)
    terms: Terms = field(default_factory=Terms)
    # In a model: those of `terms` that were added after training, and so overrule its tagger.
    later_terms: Terms = field(default_factory=Terms)
    lists: dict[str, WordList] = field(default_factory=dict)
    patterns: dict[str, str] = field(default_factory=dict)
    adapt: list[ListMiner] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    vetoes: list[Veto] = field(default_factory=list)
    cues: list[Cue] = field(default_factory=list)
    sentiment: dict[str, float] = field(default_factory=dict)
    shifters: list[Shifter] = field(default_factory=list)
    links: list[LinkCue] = field(default_factory=list)
    # Each pattern above, parsed, by its source text.
    parsed: dict[str, Pattern] = field(default_factory=dict)
    # What it was read from, which no output may replace.
    files: list[Path] = field(default_factory=list, compare=False)

    @cached_property
    def is_built_in(self) -> bool:
        """Say whether the pack was read from goldspan's own files alone."""
        home, own = BUILT_IN_FOLDER.resolve(), {file.resolve() for file in self.files}
        return bool(own) and all(f.is_relative_to(home) for f in own - {ENGLISH_WORDS.resolve()})

    @property
    def is_english(self) -> bool:
        """Say whether English syntax and inflections apply, as they do with no `language`."""
        return self.language in (None, ENGLISH)

    @property
    def parts(self) -> list[Conditions]:
        """Return all list miners, rules, vetoes, cues, shifters and link cues."""
        return [*self.adapt, *self.rules, *self.vetoes, *self.cues, *self.shifters, *self.links]

    @property
    def fitted_names(self) -> list[str]:
        """Return the names of the rules and cues whose weight stands in `weights`."""
        parts: list[Rule | Cue] = [*self.rules, *self.cues]
        return [part.name for part in parts if part.weight == "fitted"]

    @cached_property
    def lexicon(self) -> Lexicon:
        """Index the words of all lists."""
        return Lexicon(self.lists)

    @cached_property
    def matcher(self) -> CompiledPatterns:
        """Compile the patterns."""
        return CompiledPatterns(self.parsed, self.lists, self.language)

    def frozen(self, mined: dict[str, WordList]) -> "Pack":
        """Return a copy with the `mined` lists and no `adapt`, which shares what is compiled."""
        pack = replace(self, lists=self.lists | mined, adapt=[])
        pack.lexicon = self.lexicon.growing(mined)
        # Of a mined list, a compiled pattern knows only how long its longest phrase is.
        named = self.matcher.predicates.phrase_lists
        lengths = [words.longest for name, words in mined.items() if name in named]
        pack.matcher, pack._compiled = self.once(
            ("frozen", *lengths), lambda: (pack.matcher, pack._compiled)
        )
        return pack

    def term_finder(self, *, later: bool = False) -> TermFinder:
        """Return the finder of the always and never lists, or with `later` of `later_terms`."""
        terms, english = self.later_terms if later else self.terms, self.lists.get("english")
        return self.once(
            ("terms", later),
            lambda: TermFinder(terms, english.entries if english else (), self.language),
        )

    def digest(self) -> bytes:
        """Hash all that decides a label, but for the catalogue."""
        lists = {name: each.entries for name, each in self.lists.items()}
        sections = [getattr(self, section) for section in SECTIONS]
        content: list[object] = [self.labels, self.weights, self.sentiment, self.patterns]
        content += [lists, sections]
        content += [self.terms] if self.terms else []
        content += [self.language] if self.language else []
        return sha256(msgspec.json.encode(content)).digest()

    def concerning(self, section: str, label: str) -> list[Any]:
        """Return the parts of a section, such as "cues", that apply to the label."""
        parts = getattr(self, section)
        return self.once(
            ("concerning", section, label), lambda: [p for p in parts if p.concerns(label)]
        )

    def repeating(self, label: str) -> tuple[list[Rule], list[Conditions]]:
        """Return the label's rules with `repeats`, and such vetoes and cues."""

        def having(*sections: str) -> list[Any]:
            return [p for each in sections for p in self.concerning(each, label) if p.repeats]

        return self.once(("repeating", label), lambda: (having("rules"), having("vetoes", "cues")))

    def once(self, key: Hashable, compile: Callable[[], T]) -> T:
        """Compile something once and keep it. A pack in use must therefore not be changed."""
        if key not in self._compiled:
            self._compiled[key] = compile()
        compiled: T = self._compiled[key]
        return compiled

    @cached_property
    def _compiled(self) -> dict[Hashable, Any]:
        return {}

    def weight(self, part: Rule | Cue, label: str) -> float:
        """Return the weight of a rule or cue for the label, whether written or fitted."""
        if isinstance(part.weight, str):
            return self.weights.get(label, {}).get(part.name, 0.0)
        return part.weight or 0.0

    @property
    def reads_sentiment(self) -> bool:
        """Say whether the pack gives spans polarity and links."""
        return POLARITY_LIST in self.lists and bool(self.sentiment)

    def sentiment_weight(self, name: str) -> float:
        """Return the weight of a window or link cue, or 0 if the pack has none."""
        return self._sentiment_weights.get(name, 0.0)

    def sentiment_weights(self, names: tuple[str, ...]) -> NDArray[np.float64]:
        """Return the weights of several windows or link cues."""
        return self.once(names, lambda: np.array([self.sentiment_weight(name) for name in names]))

    @cached_property
    def _sentiment_weights(self) -> dict[str, float]:
        written = {cue.name: cue.weight for cue in self.links if isinstance(cue.weight, float)}
        return self.sentiment | written

    def bias(self, label: str) -> float:
        """Return the log odds that the label's candidates start from."""
        return self.weights.get(label, {}).get("bias", 0.0)

    def threshold(self, label: str) -> float:
        """Return the least confidence at which a candidate of the label is kept."""
        return self.weights.get(label, {}).get("threshold", 0.5)
