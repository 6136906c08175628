"""Chooses the source of spans for reviews, where the user has named none."""

from collections.abc import Iterable, Iterator, Sequence

from goldspan.corpora import GoldspanError, Review
from goldspan.corpora.notes import note
from goldspan.rules.spans.adapting import first_reviews
from goldspan.syntax.language import ENGLISH, language_of
from goldspan.syntax.language_filter import LanguageError, main_languages, name_languages
from goldspan.train.bundled_models import BUNDLED_MODELS, MOVIE, MULTILINGUAL, REVIEWS
from goldspan.train.foreign_reviews import ForeignReviews

from .domain import choose_pack
from .routing import LanguageRouter
from .sources import load, open_rules

# More reviews than this say no more about a corpus's domain and language.
_SAMPLE = 2000


def choose_source(
    reviews: Iterable[Review],
    *,
    film_rules: bool = True,
    films: bool | None = None,
    device: str = "auto",
) -> tuple[LanguageRouter, Iterator[Review]]:
    """Choose by the reviews' domain and languages, say so, and return all the reviews again.

    English reviews of films get the pack `movie`, or without `film_rules` the tagger of that name.
    Other English reviews get `reviews`, and the rest `reviews-multilingual`, unless they are too
    few for its download. `films` settles the domain, if the caller knows it. Taggers are loaded on
    `device`.
    """
    # Only a list can be sampled from end to end.
    first, reviews = (reviews, reviews) if isinstance(reviews, Sequence) else first_reviews(reviews)
    written = [review for review in first if review.text]
    sample = written[:: len(written) // _SAMPLE + 1]
    usual = next(iter(main_languages(sample)), ENGLISH)
    codes = [language_of(review, usual) for review in sample]
    foreign = [code for code in codes if code != ENGLISH]
    english = [each.text for each, code in zip(sample, codes, strict=True) if code == ENGLISH]
    if films is None:
        films = choose_pack(english) == MOVIE
    name = MOVIE if films else REVIEWS
    by_rules = films and film_rules
    others = ForeignReviews()
    others.add(len(foreign), len(sample))
    if sample:
        option = f"--{'rules' if by_rules else 'model'} {name}"
        note(_choice(option if english else None, films, foreign * others.are_read))
    source = open_rules(name) if by_rules else load(BUNDLED_MODELS[name], device=device)
    router = LanguageRouter(
        source, None if by_rules else name, usual, bool(foreign), device, others
    )
    if len(foreign) > len(english):
        try:
            router.load_multilingual()
        except GoldspanError as error:
            raise LanguageError(
                f"Most reviews are not in English ({name_languages(foreign)}). {error}"
            ) from error
    return router, iter(reviews)


def _choice(english_option: str | None, films: bool, foreign: list[str]) -> str:
    """Word the choice in one line."""
    other = f"--model {MULTILINGUAL}"
    if english_option is None:
        reason = f"not in English ({name_languages(foreign)})"
        return f"Tagging with {other}, since the reviews are {reason}."
    reason = "about films" if films else "not mainly about films"
    rest = f", and with {other} where they are not in English ({name_languages(foreign)})"
    return f"Tagging with {english_option}, since the reviews are {reason}{rest * bool(foreign)}."
