import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldspan import Review
from goldspan.rules import matcher
from goldspan.rules.pattern import PatternError, Phrase, parse_pattern
from goldspan.rules.shard import Shard
from goldspan.rules.wordlist import Lexicon, WordList
from goldspan.syntax import Analysis, analyse, tokenize

LISTS = {
    "praise": WordList({"Top notch": 1, "great": 1, "don't miss it": 1}),
    "pairs": WordList({"a b": 1, "a b a": 1, "c": 1}),
}


def resolve(name):
    if name not in LISTS:
        raise PatternError(name)
    return Phrase(name)


def matches(source, text):
    shard = Shard([Review(id="r", text=text)], analyse([text]), Lexicon(LISTS))
    first, last = matcher.longest(matcher.search(shard, parse_pattern(source, resolve)))
    return [
        text[a:b]
        for a, b in zip(shard.tokens.start[first], shard.tokens.end[last - 1], strict=True)
    ]


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("<case=TC pos=NNP>+", "I met Ida Lupino and Tom.", ["Ida Lupino", "Tom"]),
        ("<stem=acting>", "He acts, she acted, a fact.", ["acts", "acted"]),
        ("<chunk=B-NP> <chunk=I-NP>*", "The old man slept.", ["The old man"]),
        ("<pos=JJ*> <word!=film>", "A good film, a better plot.", ["better plot"]),
        ("<word=*ly>", "Sadly it ended badly", ["Sadly", "badly"]),
        ("don't (like | love) it", "I DON’T love it", ["DON’T love it"]),
        (
            "$praise",
            "top-notch, Top Notch, don't miss it",
            ["top-notch", "Top Notch", "don't miss it"],
        ),
        ("<in=praise>", "top notch and great", ["great"]),
        (r"\( <kind=number> \)", "Heat (1995) is (long)", ["(1995)"]),
        ("^ <> | <> $", "One two three\n\nFour five six", ["One", "three", "Four", "six"]),
        ("end <>+", "The end. Next one", ["end."]),
        ('<word=" space!=after> <>', 'a "b" and "c"', ['"b', '"c']),
        ("<style=shouted>+", "A fine DVD. DO NOT BUY IT", ["DO NOT BUY IT"]),
    ],
)
def test_patterns(source, text, expected):
    assert matches(source, text) == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("<pos=NOUN>", "no token has pos=NOUN"),
        ("<lemma=go>", "is no test"),
        ("<pos=NN", "Close each <"),
        ("(a b", "never closed"),
        ("a)", "closes nothing"),
        ("+ a", "repeats nothing"),
        ("a | ", "is empty"),
        ("a{3,1}", "must rise"),
        ("((((a+)+)+)+)+", "too complex"),
        ("(" * 500 + "a" + ")" * 500, "nest more than"),
    ],
)
def test_broken_patterns(source, message):
    with pytest.raises(PatternError, match=message):
        parse_pattern(source, resolve)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.text("ab <>()|$^*+?{}1,=!\\[]pos", max_size=14))
def test_any_text_parses_or_is_refused(source):
    with suppress(PatternError):
        assert parse_pattern(source, resolve)


# Each pattern comes with the regular expression that means the same, one letter to a token.
ATOMS = st.sampled_from([("a", "a"), ("b", "b"), ("<>", "."), ("$pairs", "(?:ab|aba|c)")])
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.builds(lambda x, y: (f"{x[0]} {y[0]}", x[1] + y[1]), inner, inner),
        st.builds(lambda x, y: (f"({x[0]} | {y[0]})", f"(?:{x[1]}|{y[1]})"), inner, inner),
        st.builds(
            lambda x, times: (f"({x[0]}){times}", f"(?:{x[1]}){times}"),
            inner,
            st.sampled_from(["?", "*", "+", "{2}", "{1,3}"]),
        ),
    ),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(PATTERNS, st.lists(st.text("abc", min_size=1, max_size=6), min_size=1, max_size=3))
def test_agrees_with_regular_expressions(written, texts):
    try:
        pattern = parse_pattern(written[0], resolve)
    except PatternError:
        return  # Past the limit on complexity.
    tokens = tokenize([" ".join(text) for text in texts])
    shard = Shard([], Analysis(tokens, None, None), Lexicon(LISTS))
    letters, fits = "".join(texts), re.compile(written[1]).fullmatch
    low, high = shard.sentence_start, shard.sentence_end
    pairs = [(a, b) for a in range(len(letters)) for b in range(a + 1, high[a] + 1)]
    ranges = matcher.Ranges(*np.array(pairs).T)

    whole = [bool(fits(letters[a:b])) for a, b in pairs]
    assert matcher.matches_whole(shard, pattern, ranges).tolist() == whole
    assert list(zip(*matcher.search(shard, pattern), strict=True)) == [
        pair for pair, holds in zip(pairs, whole, strict=True) if holds
    ]
    assert matcher.matches_before(shard, pattern, ranges).tolist() == [
        any(fits(letters[at:a]) for at in range(low[a], a + 1)) for a, _ in pairs
    ]
    assert matcher.matches_after(shard, pattern, ranges).tolist() == [
        any(fits(letters[b:at]) for at in range(b, high[a] + 1)) for a, b in pairs
    ]
