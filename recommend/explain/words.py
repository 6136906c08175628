"""Finds the words of a wish in text, in any script."""

import re

from goldspan.corpora.scripts import MARKS, has_right_to_left, is_unspaced


def whole_words(forms: list[str]) -> re.Pattern[str]:
    """Compile a search for any of the forms as a word of its own, as far as its script shows."""
    words = "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
    if is_unspaced(words):
        return re.compile(words, re.IGNORECASE)
    # Arabic and Hebrew join conjunctions, prepositions and the article to a noun.
    joined = "(?:[وف]?(?:[بكل]|[بك]?ال|لل)?|[\u05d5\u05e9\u05d1\u05dc\u05de\u05d4]{1,3})"
    joined *= has_right_to_left(words)
    # A Latin word may stand between Chinese characters, with no space.
    letter = r"[0-9a-z_\u00c0-\u024f]" if words.isascii() else rf"[\w{MARKS}]"
    return re.compile(rf"(?<!{letter}){joined}(?:{words})(?!{letter})", re.IGNORECASE)


def inflections(name: str) -> list[str]:
    """List the name, and then its singular or plural.

    >>> inflections("batteries"), inflections("battery"), inflections("glass")
    (['batteries', 'batterie', 'battery'], ['battery', 'batteries'], ['glass', 'glasses'])
    >>> inflections("dvd"), inflections("cds"), inflections("menus")
    (['dvd', 'dvds'], ['cds', 'cd'], ['menus', 'menuses', 'menu'])
    """
    if name[-1] > "\u024f":  # No English ending fits another script.
        return [name]
    if re.search(r"[^aeiou]y$", name):
        return [name, f"{name[:-1]}ies"]
    if re.search(r"(?:ss|us|is|x|ch|sh)$", name):
        return [name, f"{name}es", *[name[:-1]] * (len(name) > 4 and name.endswith(("us", "is")))]
    if not name.endswith("s") or (len(name) < 4 and re.search("[aeiou]|^s", name)):
        return [name, f"{name}s"]
    older = re.sub(r"ies$", "y", re.sub(r"(ss|x|ch|sh)es$", r"\1", name))
    return list(dict.fromkeys([name, name[:-1], older]))
