"""Proposes a schema of categories from the aspects that a corpus has, for its user to edit."""

from collections import Counter
from collections.abc import Sequence
from os import fspath
from pathlib import Path

import numpy as np

from goldspan.corpora import GoldspanError, Location
from goldspan.corpora.aspects.summary import AspectScore
from goldspan.corpora.files.atomic import atomic_file
from goldspan.corpora.mentions import Mentions
from goldspan.corpora.schema import Definition, Schema

from .embedders import MULTILINGUAL_ENCODER, WORDS, embed
from .implied import IMPLIED
from .topics import NAMES_WHOLE

_ASPECTS, _CATEGORIES, _NAMED, _EXAMPLES = 100, 10, 4, 6
# The cosine from which an aspect joins a commoner one.
_NEAR = {WORDS: 0.38, MULTILINGUAL_ENCODER: 0.6}
_OVERALL = "overall"
# The share of all mentions that makes a category.
_LEAST_SHARE = 0.015
_HEADING = (
    "# Categories proposed from the commonest aspects. Rename, merge or delete them, and say in\n"
    "# plain words what each is. Then pass this file with --schema.\n"
)


def propose_schema(scores: Sequence[AspectScore], mentions: Mentions) -> Schema:
    """Group the commonest aspects in `scores`, and add those that the opinions often imply."""
    common = sorted(scores, key=lambda each: -each.reviews)[:_ASPECTS]
    counts = {each.aspect: each.reviews for each in common}
    foreign = sum(count for name, count in counts.items() if name in mentions.foreign)
    embedder = MULTILINGUAL_ENCODER if 10 * foreign > sum(counts.values()) else WORDS
    # Of equally common aspects, an English one names its category.
    names = sorted(counts, key=lambda name: (-counts[name], name in mentions.foreign))
    wholes = list(filter(NAMES_WHOLE.search, names))
    members = _around_leaders([name for name in names if name not in wholes], embedder)
    if wholes:
        members[_OVERALL] = [f"the {wholes[0]} as a whole", *wholes]
    sizes = Counter({name: sum(counts.get(t, 0) for t in own) for name, own in members.items()})
    said = np.bincount(mentions.link_opinion, minlength=len(mentions.opinions))
    for at in np.argsort(-said, kind="stable").tolist():
        for word in filter(IMPLIED.__contains__, mentions.opinions[at].split()):
            aspect = IMPLIED[word]
            name = next((key for key, own in members.items() if aspect in own), aspect)
            members.setdefault(name, [name]).append(word)
            sizes[name] += int(said[at])
    least = _LEAST_SHARE * sum(counts.values())
    kept = [name for name, size in sizes.most_common(_CATEGORIES) if size >= least]
    return Schema(categories={name: _definition(members[name]) for name in kept or sizes})


def _around_leaders(names: list[str], embedder: str) -> dict[str, list[str]]:
    """Let each name in turn join the nearest leader or, if none is near, lead a new group."""
    groups: dict[int, list[str]] = {}
    vectors = embed(names, embedder)
    for at, cosines in enumerate(vectors @ vectors.T):
        nearest = max(groups, key=cosines.item, default=at)
        leader = nearest if cosines[nearest] >= _NEAR[embedder] else at
        groups.setdefault(leader, []).append(names[at])
    return {names[leader]: own for leader, own in groups.items()}


def check_new(path: Location) -> None:
    """Refuse to replace a file, since a schema is made to be edited."""
    if Path(path).exists():
        raise GoldspanError(f"{path} exists, and may hold your edits. Name a new file.")


def save_proposal(schema: Schema, path: Location) -> None:
    """Write a proposed schema, under a heading that says what to do with it."""
    with atomic_file(fspath(path)) as draft:
        draft.write_text(_HEADING + schema.to_yaml(), encoding="utf-8")


def _definition(terms: list[str]) -> Definition:
    distinct = list(dict.fromkeys(terms))
    return Definition(", ".join(distinct[:_NAMED]), tuple(distinct[_NAMED : _NAMED + _EXAMPLES]))
