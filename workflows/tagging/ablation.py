"""Trains and scores the paper's variants."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from goldspan.corpora import GoldspanError, Location
from goldspan.corpora.files.inputs import input_names
from goldspan.corpora.notes import Tell, note, telling
from goldspan.corpora.options import DEFAULT_OPTIONS, ReadOptions
from goldspan.corpora.results import ALL, Result, frame_of
from goldspan.corpora.splitting import without_copies
from goldspan.reports.wording import describe_inputs, plural
from goldspan.train.analysis.ablation import ScoreSpreads, VariantResult, run_variants
from goldspan.train.settings import VARIANTS, choose_settings, variant_name
from goldspan.train.tagger.examples import Corpus, check_labels, split_reviews
from goldspan.train.tagger.trainer import Trainer
from goldspan.workflows.runtime.devices import check_device

from .reading import listed, read_corpus, read_gold
from .training import ProgressCallback

if TYPE_CHECKING:
    from pandas import DataFrame


# The paper's share of test reviews.
TEST_SHARE = 0.2
HELD_OUT = "held out"


class Ablation(Result, Struct, frozen=True):
    """Holds each variant's scores on each test corpus."""

    seeds: list[int]
    train_reviews: int
    test_reviews: dict[str, int]
    results: list[VariantResult]

    def to_frame(self) -> "DataFrame":
        """Return a row for each variant, test set and label, with means over the seeds."""
        rows = (
            (each.variant, each.test, label, scores)
            for each in self.results
            for label, scores in {**each.labels, ALL: each.micro}.items()
        )
        return frame_of({"variant": str, "test": str, "label": str, "": ScoreSpreads}, rows)


@telling
def ablate(
    corpora: Any,
    *,
    tests: Sequence[Location] | Mapping[str, Any] = (),
    variants: Sequence[str] = (),
    seeds: int = 3,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: bool = False,
    tell: Tell | None = None,
) -> Ablation:
    """Train the paper's `variants` on `corpora`, and score them on each of the corpora `tests`.

    Without `tests`, a fifth of the corpus is held out. Without `variants`, all twelve run. Each is
    trained `seeds` times, with the seeds 0, 1 and so on. The other arguments are those of
    `train_tagger`.
    """
    names = list(dict.fromkeys(map(variant_name, variants))) or list(VARIANTS)
    changes = dict(settings or {})
    check_device(device)
    if fixed := sorted(changes.keys() & VARIANTS["lstm"].keys()):
        raise GoldspanError(f"The variants set {fixed[0]} themselves. Choose among them instead.")
    if seeds < 1:
        raise GoldspanError(f"An ablation needs at least one seed, not {seeds}.")
    chosen = choose_settings("paper", "bilstm+pos+chunk", changes)
    corpus = read_corpus(corpora, options)
    tests = _named(tests)
    held = {name: read_gold(test, options).reviews for name, test in tests.items()}
    if not held:
        held = {HELD_OUT: split_reviews(corpus.reviews, TEST_SHARE, limit=None)[1]}
    rest = without_copies(corpus.reviews, chain.from_iterable(held.values()))
    if tests and len(rest) < len(corpus.reviews):
        note(
            f"Left out {plural(len(corpus.reviews) - len(rest), 'review')} that the tests hold too."
        )
    for reviews in held.values():
        check_labels(reviews, corpus.labels)
    trainer = Trainer(Corpus(rest, corpus.sources, corpus.notes), chosen)
    trainer.corpus.report()
    results = []
    with closing(ProgressCallback(progress, epochs=False)) as display:
        for result in run_variants(trainer, held, names, range(seeds), device, display):
            note(f"{result.variant} on {result.test}: F1 {result.micro.f1.mean:.3f}")
            results.append(result)
    sizes = {name: len(reviews) for name, reviews in held.items()}
    return Ablation(list(range(seeds)), len(trainer.train), sizes, results)


def _named(tests: Sequence[Location] | Mapping[str, Any]) -> Mapping[str, Any]:
    if isinstance(tests, Mapping):
        return tests
    given = listed(tests)
    paths = input_names(given)
    short = {describe_inputs([path]): each for path, each in zip(paths, given, strict=True)}
    return short if len(short) == len(paths) else dict(zip(paths, given, strict=True))
