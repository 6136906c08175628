import pytest

import goldspan
from goldspan import GoldspanError
from goldspan.rules import Labeller


def test_context_is_checked_but_not_labelled(pack):
    path = pack("""
        rules:
          - name: directed-by
            label: Person
            after: directed by
            match: <case=TC pos=NNP>+
            not_before: studios
    """)
    review = Labeller(path)("It was directed by Ida Lupino, and made by Acme.")
    assert review.spans == [goldspan.Span(19, 29, "Person", source="directed-by", confidence=1)]
    assert review.marked == ["Person"]


def test_priority_then_length_settles_overlaps_and_vetoes_prune(pack, found):
    path = pack("""
        rules:
          - {name: long, label: A, match: red wine list | green tea pot}
          - {name: short, label: B, match: green tea}
          - {name: urgent, label: B, match: wine, priority: 1}
          - {name: plain, label: B, match: cup}
        vetoes:
          - {name: idiom, label: B, before: of tea}
    """)
    text = "red wine list, green tea pot, a cup, my cup of tea"
    assert found(Labeller(path)(text)) == ["wine", "green tea pot", "cup"]


def test_cues_weigh_tentative_spans_and_leave_certain_ones(pack):
    path = pack("""
        lists: {verbs: {loved: 2, hated: -4}}
        rules:
          - {name: maybe, label: A, match: score, weight: -1}
          - {name: sure, label: A, match: music}
        cues:
          - {name: verb, score: verbs, of: previous, nearest: <pos=VBD>, weight: 1}
    """)
    review = Labeller(path)("I loved the score. I hated the score and music. The score.")
    assert [(s.start, s.confidence) for s in review.spans] == [(12, 0.73), (41, 1)]


def test_mentions_spread_within_one_review_only(pack, found):
    path = pack("""
        rules:
          - {name: star, label: Person, after: starring, match: <case=TC>+}
          - {name: again, label: Person, match: <>, repeats: {label: Person, part: last}}
    """)
    first, second = Labeller(path).label(["holland, starring Tom Holland. Go Holland", "Holland"])
    assert found(first) == ["holland", "Tom Holland", "Holland"]
    assert second.spans == []


def test_a_function_is_a_rule(pack, found):
    @goldspan.rule("Price", priority=1)
    def dollars(review, words):
        for sign, number in zip(words, words[1:]):  # noqa: B905, RUF007
            if sign.text == "$" and number.pos == "CD":
                yield sign.start, number.end

    review = Labeller("generic", functions=[dollars])("It cost $20.")
    assert found(review, "Price") == ["$20"]
    assert "dollars" in [span.source for span in review.spans]
    assert "Price" in review.marked


def test_a_function_with_a_bad_span_is_named():
    broken = goldspan.rule("A", name="broken")(lambda review, words: [(0, 99)])
    with pytest.raises(GoldspanError, match="`broken` gave the span 0:99"):
        Labeller(functions=[broken])("Short.")


def test_word_vectors_prune_what_is_far_from_the_domain(pack, found, spacy_pipeline):
    path = pack("""
        lists: {domain: [plot]}
        rules: [{name: noun, label: Feature, match: story | sandwich | unknown}]
        vetoes: [{name: irrelevant, unlike: domain}]
    """)
    text = "story sandwich unknown"
    assert found(Labeller(path)(text)) == ["story", "sandwich", "unknown"]
    assert found(Labeller(path, spacy=spacy_pipeline)(text)) == ["story", "unknown"]


def test_generic_tells_the_whole_from_its_parts(found):
    texts = [
        "I bought this kettle and the spout is leaky.",
        "My kettle works, and the spout was fine.",
        "This kettle has a wide spout.",
    ] * 20 + ["The kettle is big and the spout is big."]
    assert found(Labeller("generic").label(texts)[-1], "Feature") == ["spout"]


def test_adapting_freezes_the_pack():
    reviews = Labeller("generic").label(["The spout is leaky."] * 9)
    frozen, again = Labeller("generic").adapted(iter(reviews))
    assert list(again) == reviews
    assert frozen.pack.adapt == []
    assert "spout" in frozen.pack.lists["domain-noun"].entries
    assert frozen.adapted(reviews)[0] is frozen


def test_adapting_again_shares_what_is_compiled_and_nothing_that_was_mined(pack, found):
    labeller = Labeller(
        pack("""
            lists: {said: [seed]}
            adapt:
              - {name: said, after: say, match: '<kind=word>{1,3}', before: '!', measure: share}
            rules:
              - {name: phrase, label: A, after: now, match: $said}
              - {name: word, label: B, after: then, match: <in=said>}
        """)
    )
    probe = "now seed. now tea. then tea. then jam. now red jam. now old red jam."
    for said, expected in [
        ("tea", ["seed", "tea", "tea"]),
        ("jam", ["seed", "jam"]),
        ("red jam", ["seed", "red jam"]),
        ("old red jam", ["seed", "old red jam"]),
        ("tea", ["seed", "tea", "tea"]),
    ]:
        assert found(labeller.label([probe, f"say {said}!"])[0]) == expected
    tea, jam = (labeller.adapted(labeller.label(f"say {w}!"))[0].pack for w in ("tea", "jam"))
    assert tea.matcher is jam.matcher
    assert tea.lexicon.scores is labeller.pack.lexicon.scores


@pytest.mark.parametrize("blank", ['""', '" "', '"\\u200b"'])
def test_a_blank_entry_of_a_list_matches_nothing(pack, found, blank):
    path = pack(f"""
        lists: {{praise: [top notch, first rate, {blank}]}}
        rules: [{{name: praise, label: A, match: $praise}}]
    """)
    assert found(Labeller(path)("top rate, top notch")) == ["top notch"]


def test_a_pattern_may_spell_the_name_of_a_section(pack, found):
    path = pack("rules: [{name: a, label: Dish, after: Dish, match: rules}]")
    assert found(Labeller(path)("This dish rules.")) == ["rules"]


def test_an_ending_does_not_repeat_that_of_a_later_review(pack, found):
    path = pack("""
        rules:
          - {name: owner, label: A, match: <word=ida> <>}
          - {name: again, label: B, match: <>, repeats: {label: A, part: last}}
    """)
    assert found(Labeller(path).label(["He's in."] + ["Ida'd go."] * 20)[0]) == []
