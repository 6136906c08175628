"""Splits text into tokens: Penn-style words, or characters where a script hides its words."""

import re

from goldspan.corpora.record import INVISIBLE
from goldspan.corpora.scripts import MARKS, MODIFIERS, UNSPACED

# People's spans may start at any character of an unspaced script, so each of those is a token.
_LETTER = rf"[^\W_{UNSPACED}][{MARKS}]*+"
# Arabic joins "and", "with", "as" and "for" to the next word, and spans leave them out. All but
# the first also open many words, so they are split off only before the article. Persian and Urdu,
# known by their own letters, join none of them, and Hebrew joins its "and".
_PROCLITIC = r"""
    (?:و(?=\w\w\w) | ف(?=[بك]?ال\w\w\w) | [بك](?=ال\w\w\w) | ل(?=ل\w\w\w))(?!\w{0,20}[پچژگکیٹڈڑںہے])
  | \u05d5(?=[\u05d0-\u05d4\u05d6-\u05ea]\w\w)"""
# What else stands inside a word: the zero-width joiners of Persian and of India's scripts, the
# quote in a Hebrew acronym, and the dot of Catalan's double l.
_JOINER = rf"""
    [\u200c\u200d](?<=[\u0620-\u0dff].)[{MARKS}]*+(?=[\u0620-\u0dff])
  | ["\u05f3\u05f4](?<=[\u05d0-\u05ea].)(?:(?<=\u05f3)|(?=[\u05d0-\u05ea]\b))
  | ·(?<=l·)(?=l)"""
_APOSTROPHE = "['’´`\x92]"
_CLITIC = rf"(?i:n{_APOSTROPHE}t|{_APOSTROPHE}(?:s|re|ve|ll|d|m))(?![^\W_])"
_WHOLE_CLITIC = re.compile(_CLITIC)
_ABBREVIATIONS = "mr|mrs|ms|dr|jr|sr|st|vs|prof|lt|sgt|capt|col|mt|vol|inc|corp|ltd|approx|डॉ"
_TOKEN = re.compile(
    rf"""(?![ ])(
      [A-Za-z]++(?=[ ,!?)"]) | , | \.(?!\.)              # most tokens; only a short cut
    | (?:https?://|www\.)[^\s<>"，。、！？；（）「」]*[\w/]
    | (?:[A-Za-z]\.){{2,12}}+(?![a-z])                   # U.S., e.g.
    | (?i:{_ABBREVIATIONS})\.(?!\.)
    | [A-HJ-Z]\.(?=[ \x1f]?[A-Z])                        # an initial
    | [A-Za-z]++(?=[.;:/<(\n])                           # another short cut
    | \d++(?:[.,:/．／\u066b\u066c]\d++)++(?:[a-zA-Z]{{1,3}}\b)?   # 3.5, 8/10, 2.4GHz
    | [0-9*]\ufe0f?\u20e3 | [\U0001f1e6-\U0001f1ff]{{2}} # a keycap, a flag
    | {_PROCLITIC}
    | (?:(?!{_CLITIC}){_LETTER})++                       # a word, with inner hyphens and the like
      (?:(?!{_CLITIC})(?:[-&]|\*++|{_APOSTROPHE}|{_JOINER})(?:(?!{_CLITIC}){_LETTER})++)*+
    | {_CLITIC}
    | \.{{2,}}+ | -{{2,}}+ | [!?]++ | \*++
    | (?<!\S)(?:[:;]-?[()DP]|<3)(?!\w)                   # an emoticon
    | [^\s{INVISIBLE}](?:[{MODIFIERS}{MARKS}]|\u200d\S)*+   # any one character
    )""",
    re.VERBOSE,
)
# Only here does a token depend on what stands beyond a space.
_AFTER_INITIAL = re.compile(r"\. (?<=[A-HJ-Z]..)(?=[A-Z])")


def split_chunks(text: str) -> list[str]:
    """Split at each space, into chunks whose tokens are the same wherever they stand.

    After an initial, the space becomes a blank that does not split.

    >>> split_chunks("By J. Doe,  twice")
    ['By', 'J.\\x1fDoe,', '', 'twice']
    """
    return _AFTER_INITIAL.sub(".\x1f", text).split(" ")


def split_words(text: str) -> list[str]:
    """Return gap, word, gap, ..., gap: the pieces join to `text` again.

    >>> split_words("Didn't.Go")[1::2]
    ['Did', "n't", '.', 'Go']
    """
    return _TOKEN.split(text)


def is_clitic(word: str) -> bool:
    """Say whether this is an ending such as `'s` or `n't`, split from the word before it."""
    return _WHOLE_CLITIC.fullmatch(word) is not None
