"""Lists the other English words by which a review may speak of a wish."""

from functools import cache

_GORE = "gore gory bloody bloodshed bloodbath gruesome grisly carnage splatter slasher dismembered"
# What people ask to be spared. Reviews name its instances, which are no synonyms of it.
_SUBJECTS = {
    "violence": (
        f"{_GORE} violent brutal brutality savage vicious sadistic sadism beating beaten abuse "
        "abusive assault rape raped torture tortured murder murdered murderer murderous kill "
        "killed killer killing slaughter massacre mayhem shooting shootout gunfight gunplay "
        "gunfire stabbing fight fighting brawl battle combat war action horror thriller "
        "gangster revenge"
    ),
    "gore": _GORE,
    "sex": "sexual sexuality sexy erotic eroticism nudity nude naked porn pornographic raunchy",
    "nudity": "nude naked topless",
    "drugs": "heroin cocaine marijuana junkie addict addiction overdose",
    "profanity": "profane swearing cursing obscenity obscenities expletive foul-mouthed",
}
# Forms of one word, such as `clean` and `cleanliness`, begin with this many letters in common.
_STEM = 5


def meanings(wish: str) -> dict[str, int]:
    """Map words to 0 if they mean `wish`, to 1 if they praise it, and to -1 if they blame it.

    >>> found = meanings("cleanliness")
    >>> found["hygiene"], found["spotless"], found["filthy"]
    (0, 1, -1)
    """
    from goldspan.train.aspects.similarity import near_words
    from goldspan.train.categories.implied import IMPLIED

    polarity = _polarity()
    own = polarity.get(wish, 0)
    # Word vectors hold opposites close together, as they do any two verdicts on one aspect.
    found = {
        word: 0
        for word in near_words(wish)
        if word[:4] == wish[:4]
        or not (own * polarity.get(word, 0) < 0 or IMPLIED.get(word, word) == IMPLIED.get(wish))
    }
    for subject, words in _SUBJECTS.items():
        if subject == wish or (subject in found and subject[:3] == wish[:3]):
            found |= dict.fromkeys(words.split(), 0)
    for word, aspect in IMPLIED.items():
        if aspect[:_STEM] == wish[:_STEM] and polarity.get(word):
            found |= {aspect: 0, word: 1 if polarity[word] > 0 else -1}
    return found


@cache
def _polarity() -> dict[str, float]:
    from goldspan.train.sentiment.word_lists import POLARITY, built_in_list

    return built_in_list(POLARITY)
