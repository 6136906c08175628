"""Assigns each mention to its aspect, and leaves out those that a summary does not count."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from goldspan.corpora import GoldspanError
from goldspan.corpora.aspects.by_label import aspect_labels
from goldspan.corpora.aspects.cells import AspectIndex
from goldspan.corpora.aspects.collect import AspectCorpus
from goldspan.corpora.mentions import NAME_LABELS
from goldspan.train.aspects.synonyms import Synonyms


def choose_aspects(
    corpus: AspectCorpus, synonyms: Synonyms, typed: Collection[str], labels: Collection[str]
) -> AspectIndex:
    """Index the aspects of `corpus`: those of the words in `typed` and of `labels`, or all."""
    found = name_mentions(corpus, synonyms, labels)
    used = {found.names[code] for code in np.unique(found.of_row).tolist() if code >= 0}
    if not used:
        mentions = corpus.mentions
        hint = f" Their labels, for --label, are {', '.join(mentions.labels)}." * bool(
            len(mentions)
        )
        raise GoldspanError(f"The {mentions.reviews:,} reviews with text name no aspect.{hint}")
    if typed:
        known = {term: name for term, name in synonyms.items() if name in used}
        lookup = Synonyms(known | {name: name for name in sorted(used)})
        used = {lookup.require(word) for word in typed}
    return restrict(found, sorted(used))


def name_mentions(
    corpus: AspectCorpus, groups: Mapping[str, str], labels: Collection[str]
) -> AspectIndex:
    """Name the aspect of each mention that has one of `labels`, by `groups`. Names may repeat."""
    mentions, wanted = corpus.mentions, {label.casefold() for label in labels}
    named = np.isin(mentions.labels, NAME_LABELS)
    kept = np.isin([name.casefold() for name in mentions.labels], [*wanted]) if wanted else ~named
    # A person or a film keeps its own name, even if that is also a word.
    names = [*(groups.get(term, term) for term in mentions.terms), *mentions.terms]
    choice = mentions.term + named[mentions.label] * len(mentions.terms)
    for name in set(aspect_labels(mentions)).intersection(groups.values()):
        # A term that has several labels counts for each where it has it.
        choice[mentions.label == mentions.labels.index(name)] = len(names)
        names.append(name)
    return AspectIndex(np.where(kept[mentions.label] & ~corpus.boilerplate, choice, -1), names)


def restrict(index: AspectIndex, names: Sequence[str]) -> AspectIndex:
    """Make `index` point into `names`, and leave out the mentions of any other aspect."""
    codes = {name: code for code, name in enumerate(names)}
    table = np.array([*(codes.get(name, -1) for name in index.names), -1], np.intp)
    return AspectIndex(table[index.of_row], names)
