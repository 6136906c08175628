"""Drafts a pack for a new domain: `generic`, frozen on raw reviews, under a short file to edit."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml

from ...corpora import Review
from ..conditions import Context
from ..judging import Candidates
from ..labeller import Labeller
from ..pack import PACK_FILE
from ..saving import write_list
from ..schema import PACK_VERSION
from .layout import Entry, PackText
from .quoting import example
from .vocabulary import Vocabulary, find_vocabulary

_FROZEN_FILE = "frozen.yaml"
_EXAMPLES_SHOWN, _EXAMPLES_TRIED = 2, 5
# For each list: the label, the rule's pattern, and the log odds that it adds.
_RULES = {
    "features": ("Feature", "<in=features pos=NN*>", 0.5),
    "compounds": ("Feature", "$compounds", 0.7),
    "opinions": ("Opinion", "<in=opinions>", 0.2),
}
_COMMENTS = {
    "whole": "Words for the reviewed thing itself, which are seldom Features.",
    "features": "Nouns for its parts and attributes, the surest and commonest first.",
    "compounds": "Features of several words.",
    "opinions": "Judging words that these reviews use far more than English at large does.",
}


def write_draft(reviews: list[Review], folder: Path) -> Vocabulary:
    generic = Labeller("generic")
    frozen = generic.adapted(reviews)[0]
    context, candidates = frozen.judge(reviews)
    judged = {each.label: each for each in candidates}
    vocabulary = find_vocabulary(context, judged)

    lists = {miner.name: f"lists/{miner.name}.txt" for miner in generic.pack.adapt}
    for name, file in lists.items():
        write_list(frozen.pack.lists[name].entries, folder / file, "Mined from the reviews.")
    layer = {"version": PACK_VERSION, "extends": "generic", "remove": list(lists), "lists": lists}
    (folder / _FROZEN_FILE).write_text(
        f"# How the reviews use each noun, as `generic` measures it. Edit {PACK_FILE} instead.\n"
        + yaml.safe_dump(layer, sort_keys=False),
        encoding="utf-8",
    )

    heading = [
        f"Drafted from {len(reviews):,} raw reviews; nobody has checked it yet.",
        "The first four lists are evidence, weighed with the context. The last three decide.",
    ]
    text = PackText(heading, {"extends": _FROZEN_FILE})
    for name, comment in _COMMENTS.items():
        text.lists.append(Entry([comment], {name: getattr(vocabulary, name)}))
    for name, (label, match, weight) in _RULES.items():
        rule = {"name": f"domain-{name}", "label": label, "match": match, "every": True}
        passages = _passages(context, judged[label], getattr(vocabulary, name))
        text.rules.append(Entry([], rule | {"weight": weight}, list(passages)))
    yours: dict[str, object] = {"always-feature": [], "always-opinion": [], "never": []}
    text.lists.append(Entry(["Yours to fill: words to label everywhere, and nowhere."], yours))
    for label in ("Feature", "Opinion"):
        name = f"always-{label.lower()}"
        text.rules.append(Entry([], {"name": name, "label": label, "match": f"${name}"}))
    text.vetoes.append(Entry([], {"name": "never", "match": "$never"}))
    text.write(folder / PACK_FILE, generic.pack, _EXAMPLES_SHOWN)
    return vocabulary


def _passages(context: Context, candidates: Candidates, entries: list[str]) -> Iterator[str]:
    """For each of the first entries, a short sentence in which the pack is sure of it."""
    shard, tokens = context.shard, context.shard.tokens
    kept = candidates.ranges.where(candidates.kept)
    forms = list(shard.forms)
    texts = np.array(
        [" ".join(forms[f] for f in shard.form[a:b]) for a, b in zip(*kept, strict=True)]
    )
    sentence = tokens.sentence[kept.first]
    appeal = candidates.confidence[candidates.kept] - 0.05 * np.abs(
        np.diff(tokens.sentence_bounds)[sentence] - 9
    )
    for entry in entries[:_EXAMPLES_TRIED]:
        if len(rows := np.flatnonzero(texts == entry)):
            row = rows[appeal[rows].argmax()]
            also = [
                n
                for n in np.flatnonzero(sentence == sentence[row])
                if n != row and texts[n] in entries
            ]
            if passage := example(tokens, kept.where(np.array([row, *also]))):
                yield passage
