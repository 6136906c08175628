import json
import re
from collections import Counter, defaultdict
from itertools import combinations, permutations

import numpy as np
import pytest
from msgspec.structs import replace
from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from goldspan.annotate.agreement.report import measure_agreement, measure_table
from goldspan.annotate.answers import Answers
from goldspan.corpora import GoldspanError, Link, Span
from goldspan.reports.agreement import format_agreement, write_agreement_page

from ...pages import markup


def token_ratings(votes):
    return [
        (vote.annotator, (vote.id, word.start()), label_at(vote, word.start()))
        for vote in votes
        for word in re.finditer(r"\S+", vote.text)
    ]


def label_at(vote, offset):
    return next((span.label for span in vote.spans if span.start <= offset < span.end), "O")


def polarity_ratings(votes):
    return [
        (vote.annotator, (vote.id, span.start, span.end), span.polarity)
        for vote in votes
        for span in vote.spans
        if span.polarity
    ]


def by_item(ratings):
    items = defaultdict(dict)
    for annotator, item, category in ratings:
        items[item][annotator] = category
    return [item for item in items.values() if len(item) > 1]


def oracle_kappa(rows):
    return fleiss_kappa(aggregate_raters(np.array(rows))[0])


def places(vote):
    return {(span.start, span.end, span.label) for span in vote.spans}


def pooled_f1(pairs):
    pairs = [(places(a), places(b)) for a, b in pairs if a.id == b.id]
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def test_kappas_match_statsmodels_on_all_tokens_marked_tokens_and_each_label(team):
    _, votes = team([0.1, 0.2, 0.4])
    result = measure_agreement(Answers(votes))
    rows = [list(item.values()) for item in by_item(token_ratings(votes))]
    marked = [row for row in rows if set(row) != {"O"}]
    assert result.fleiss_kappa == pytest.approx(oracle_kappa(rows))
    assert result.marked_tokens.fleiss_kappa.value == pytest.approx(oracle_kappa(marked))
    for scope, items in ((result.all_tokens, rows), (result.marked_tokens, marked)):
        assert scope.items == len(items)
        for label in ("Feature", "Opinion"):
            binary = [[each == label for each in row] for row in items]
            assert scope.categories[label].value == pytest.approx(oracle_kappa(binary))
    observed = AnnotationTask(token_ratings(votes)).avg_Ao()
    assert result.all_tokens.observed_agreement.value == pytest.approx(observed)


@pytest.mark.parametrize("scope", ["all_tokens", "polarity"])
def test_uneven_raters_match_nltk_scikit_learn_and_the_stated_formula(team, scope):
    _, votes = team([0.1, 0.2, 0.4, 0.3], overlap=[1, 2, 3, 4])
    result = measure_agreement(Answers(votes))
    figures = getattr(result, scope)
    ratings = (polarity_ratings if scope == "polarity" else token_ratings)(votes)
    assert figures.krippendorff_alpha.value == pytest.approx(AnnotationTask(ratings).alpha())

    items = by_item(ratings)
    observed = np.mean([np.mean([a == b for a, b in combinations(i.values(), 2)]) for i in items])
    shares = Counter()
    for item in items:
        for category in item.values():
            shares[category] += 1 / len(item) / len(items)
    chance = sum(share**2 for share in shares.values())
    assert figures.fleiss_kappa.value == pytest.approx((observed - chance) / (1 - chance))
    assert "unequal" in figures.method

    assert len(result.pairs) == 6
    for pair in result.pairs:
        both = [(i[pair.first], i[pair.second]) for i in items if {pair.first, pair.second} <= {*i}]
        found = pair.polarity_kappa if scope == "polarity" else pair.cohen_kappa
        assert found == pytest.approx(cohen_kappa_score(*zip(*both, strict=True)))


def test_span_f1_is_pooled_over_pairs(team):
    _, votes = team([0.1, 0.2, 0.4, 0.3], overlap=[1, 2, 3, 4])
    result, pairs = measure_agreement(Answers(votes)), list(combinations(votes, 2))
    assert result.span_f1 == pytest.approx(pooled_f1(pairs))
    for pair in result.pairs:
        own = [p for p in pairs if {p[0].annotator, p[1].annotator} == {pair.first, pair.second}]
        assert pair.span_f1 == pytest.approx(pooled_f1(own))
    for person in result.people:
        own = [p for p in pairs if person.name in (p[0].annotator, p[1].annotator)]
        rest = [p for p in pairs if person.name not in (p[0].annotator, p[1].annotator)]
        assert person.span_f1.value == pytest.approx(pooled_f1(own))
        assert person.span_f1_without == pytest.approx(pooled_f1(rest))
    for label, figures in result.labels.items():
        only = [replace(v, spans=[s for s in v.spans if s.label == label]) for v in votes]
        assert figures.span_f1.value == pytest.approx(pooled_f1(combinations(only, 2)))
        outcomes = figures.outcomes
        assert figures.span_f1.value == pytest.approx(outcomes["same"] / sum(outcomes.values()))


def test_confusion_counts_ordered_pairs(team):
    _, votes = team([0.3] * 3, reviews=8, overlap=[1, 2, 3])
    items = by_item(token_ratings(votes))
    pairs = Counter(pair for item in items for pair in permutations(item.values(), 2))
    names = ("O", "Feature", "Opinion")
    assert measure_agreement(Answers(votes)).confusion == [
        [pairs[a, b] for b in names] for a in names
    ]


def test_kinds_of_disagreement_and_the_passage(answer):
    result = measure_agreement(
        Answers(
            [
                answer(
                    "a",
                    "Hi. [Feature Special effects], [Feature plot], [Feature cast], [Feature set].",
                ),
                answer("b", "Hi. Special [Feature effects], [Opinion plot], cast, [Feature set]."),
            ]
        )
    )
    assert result.labels["Feature"].outcomes == {"same": 2, "missed": 1, "boundary": 2, "label": 1}
    [passage] = result.passages
    assert (passage.start, passage.text) == (4, "Special effects, plot, cast, set.")
    assert [reading.annotators for reading in passage.readings] == [["a"], ["b"]]
    assert passage.agreed == [Span(29, 32, "Feature")]


def test_intervals_cover_the_true_value_about_95_times_in_100():
    chance, covered = np.random.default_rng(0), 0
    for _ in range(100):
        truth = chance.random(80) < 0.5
        yes = chance.binomial(3, np.where(truth, 0.9, 0.1))
        kappa = measure_table(np.column_stack((yes, 3 - yes)), ["yes", "no"]).table.fleiss_kappa
        covered += kappa.low <= 0.64 <= kappa.high  # (0.9² + 0.1² - 0.5) / (1 - 0.5)
    assert 88 <= covered <= 99


def test_intervals_resample_reviews_not_tokens(answer):
    def interval(length):
        votes = [
            answer(
                name,
                ("[Feature plot] it " if name == "a" or n % 2 else "plot it ") * length,
                f"r{n}",
            )
            for n in range(12)
            for name in "ab"
        ]
        kappa = measure_agreement(Answers(votes)).all_tokens.fleiss_kappa
        return kappa.low, kappa.high

    assert interval(50) == pytest.approx(interval(1))


def test_a_span_inside_a_token_and_white_space_at_an_edge(answer):
    votes = [answer("a", "the[Feature  plot ]twists"), answer("b", "the [Feature plot] twists")]
    assert measure_agreement(Answers(votes)).span_f1 == 1
    votes = [answer("a", "the [Feature plot]s"), answer("b", "the [Feature plots]")]
    assert measure_agreement(Answers(votes)).span_f1 == 0


def test_overlapping_spans_all_count_for_span_f1(answer):
    nested = answer("a", "[Feature special effects] here")
    nested.spans += [Span(8, 15, "Opinion"), Span(0, 15, "Feature")]
    result = measure_agreement(Answers([nested, answer("b", "[Feature special effects] here")]))
    assert (result.span_f1, result.fleiss_kappa) == pytest.approx((2 / 3, 1))


def test_a_label_that_someone_did_not_look_for_is_not_compared(answer):
    votes = [
        answer("a", "[Feature plot] is [Opinion thin]"),
        answer("b", "[Feature plot] is thin", marked=["Feature"]),
    ]
    result = measure_agreement(Answers(votes))
    assert result.span_f1 == 1
    assert list(result.notes.values()) == [1]


@pytest.mark.parametrize(
    ("texts", "observed"),
    [
        (["no marks"] * 2, 1),
        (["[Feature plot]"] * 2, 1),
        ([""] * 2, None),
        (["[Feature a] b"], None),
    ],
)
def test_undefined_figures_are_null_and_say_so(cli, answer, saved_votes, tmp_path, texts, observed):
    path = saved_votes(
        answer(f"a{n}", text, f"r{r}") for r in range(6) for n, text in enumerate(texts)
    )
    printed = cli("agree", path, "--json", "--html", tmp_path / "page.html").stdout
    figures = json.loads(printed, parse_constant=pytest.fail)
    assert figures["fleiss_kappa"] is None
    assert figures["all_tokens"]["observed_agreement"]["value"] == observed
    assert figures["verdict"]["grade"] == "unknown"
    for report in (cli("agree", path).stdout, (tmp_path / "page.html").read_text()):
        assert "undefined" in report or "cannot be measured" in report
        assert not re.search(r"\bnan\b|\bNone\b", report)


@pytest.mark.parametrize(("rate", "grade"), [(0.05, "good"), (0.2, "fair"), (0.6, "poor")])
def test_verdict(team, rate, grade):
    result = measure_agreement(Answers(team([rate] * 3, reviews=60)[1]))
    assert result.verdict.grade == grade
    assert not any(person.outlier for person in result.people)


@pytest.mark.parametrize("targets", [(None, None), (0, 0), (0, None)])
def test_the_polarity_of_opinions_counts_and_reaches_the_verdict(answer, targets):
    def measure(*tones):
        marked_up, marked = "[Feature plot] [Opinion drags]", ["Feature", "Opinion"]
        votes = [
            answer(name, marked_up, f"r{n}", links=[Link(target, 1, tone)], marked=marked)
            for n in range(12)
            for name, target, tone in zip("ab", targets, tones, strict=True)
        ]
        return measure_agreement(Answers(votes))

    split, alike = measure("positive", "negative"), measure("negative", "negative")
    assert (split.polarity.items, split.polarity.fleiss_kappa.value) == (12, -1)
    assert split.verdict.grade == "fair" and "not their polarity" in split.verdict.headline
    assert (alike.polarity.observed_agreement.value, alike.verdict.grade) == (1, "good")


@pytest.mark.parametrize(("holding", "grade"), [(9, "unknown"), (10, "good")])
def test_a_verdict_needs_ten_shared_reviews_that_hold_a_span(answer, holding, grade):
    votes = [
        answer(name, "the [Feature plot]" if n < holding else "the plot", f"r{n}")
        for n in range(20)
        for name in "ab"
    ]
    votes.append(answer("a", "the [Feature plot]", "unshared"))
    assert measure_agreement(Answers(votes)).verdict.grade == grade


@pytest.mark.parametrize(("kept", "grade"), [(20, "unknown"), (10, "good")])
def test_without_blind_answers_the_verdict_gives_the_share_left_unchanged(answer, kept, grade):
    right, wrong = "the [Feature plot]", "[Feature the] plot"
    answers = Answers([answer(name, right, f"r{n}") for n in range(20) for name in "ab"])
    answers.prelabels = {f"r{n}": answer(None, right if n < kept else wrong) for n in range(20)}
    verdict = measure_agreement(answers).verdict
    assert verdict.grade == grade and f"{kept / 20:.0%} of the answers left" in verdict.reason
    answers.blind = {("r0", "a")}
    assert measure_agreement(answers).verdict.grade == grade
    answers.blind = {(f"r{n}", "a") for n in range(10)}
    verdict = measure_agreement(answers).verdict
    assert verdict.grade == "good" and "unchanged" not in verdict.reason


def test_an_outlier_is_the_first_fix(team):
    result = measure_agreement(Answers(team([0.05] * 4 + [0.6], reviews=60, overlap=[3])[1]))
    assert [person.name for person in result.people if person.outlier] == ["ann05"]
    assert "ann05" in result.verdict.fixes[0]


def test_the_label_that_the_verdict_names_has_the_first_advice(answer):
    plots = ["[Feature plot] Ida"] * 8 + ["plot Ida"] * 12
    votes = [answer("a", "[Feature plot] Ida", f"r{n}") for n in range(20)]
    votes += [answer("b", text, f"r{n}") for n, text in enumerate(plots)]
    for name, text in (("a", "[Person Ida]"), ("b", "Ida")):
        votes += [answer(name, text, f"s{n}") for n in range(6)]
    verdict = measure_agreement(Answers(votes)).verdict
    assert "weakest label, Person" in verdict.reason
    assert ["Person" in fix for fix in verdict.fixes[-2:]] == [True, False]


def test_two_names_for_one_label_are_pointed_out(answer):
    votes = [
        answer(name, f"the [{label} plot]", f"r{n}")
        for n in range(3)
        for name, label in (("a", "Aspect"), ("b", "Feature"))
    ]
    [fix] = measure_agreement(Answers(votes)).verdict.fixes
    assert "Feature and Aspect are two names for one label" in fix


def test_rules_are_scored_against_merged_answers_and_rulings(answer):
    right, wrong = "[Feature plot] is [Opinion thin]", "[Feature plot] [Feature is] thin"
    answers = Answers([answer(name, right, review) for review in ("r1", "r2") for name in "ab"])
    for review in ("r1", "r2"):
        answers.prelabels[review] = proposal = answer(None, wrong, review)
        proposal.spans[0].source, proposal.spans[1].source = "noun", "verb"
    answers.rulings["r2"] = answer("boss", wrong, "r2")
    rules = measure_agreement(answers).rules
    assert (rules.overall.precision.value, rules.overall.recall.value) == (0.75, 0.75)
    assert rules.labels["Opinion"].recall.value == 0
    assert [(each.rule, each.precision.value) for each in rules.rules] == [
        ("verb", 0.5),
        ("noun", 1),
    ]
    assert rules.rules[1].precision.low == pytest.approx(0.3424, abs=1e-4)


def test_agreement_that_comes_from_accepting_prelabels_is_seen_through(team, tmp_path):
    truth, votes = team([0.6] * 3, reviews=100)
    answers = Answers(prelabels={review.id: review for review in truth})
    for vote in votes:
        if int(vote.id[1:]) < 30 and vote.annotator == "ann01":
            answers.blind.add((vote.id, vote.annotator))
        else:
            vote.spans = answers.prelabels[vote.id].spans
        answers.votes.append(vote)
    result = measure_agreement(answers)
    blind, prefilled = result.sway.blind, result.sway.prefilled
    assert (blind.answers, prefilled.answers, prefilled.f1_with_prelabels.value) == (30, 270, 1)
    unaided = [vote for vote in votes if (vote.id, vote.annotator) in answers.blind]
    mixed = [pair for pair in combinations(votes[:90], 2) if any(each in unaided for each in pair)]
    assert (blind.span_f1.value, prefilled.span_f1.value) == pytest.approx((pooled_f1(mixed), 1))
    with_rules = pooled_f1((vote, answers.prelabels[vote.id]) for vote in unaided)
    assert result.sway.difference.value == pytest.approx(1 - with_rules)
    assert result.span_f1 > 0.8
    assert result.verdict.grade == "poor"
    write_agreement_page(result, tmp_path / "page.html", "round1", answers)
    assert "Seeing them swayed people" in (tmp_path / "page.html").read_text()
    assert "question the pre-labels" in format_agreement(result)


def test_users_text_stays_text_in_the_report(cli, answer, saved_votes, tmp_path):
    votes = [
        answer("<script>a\x1b[2J", "<script>x</script>", "<script>"),
        answer("b", "<script>x</script>", "<script>"),
    ]
    votes[0].spans = [Span(1, 7, '"><script>')]
    printed = cli("agree", saved_votes(votes), "--html", tmp_path / "page.html").stdout
    page = markup(tmp_path / "page.html")
    assert "&lt;script&gt;a" in page
    assert "<script" not in page
    assert "\x1b" not in printed


def test_the_fixed_json_fields_and_the_seed(cli, team, saved_votes):
    path = saved_votes(team([0.2] * 4, overlap=[3])[1])
    first, again, other = (cli("agree", path, "--json", "--seed", n).stdout for n in (0, 0, 1))
    figures = json.loads(first)
    assert (figures["annotators"], figures["reviews"]) == (4, 30)
    assert 0.5 < figures["span_f1"] < 0.9
    assert figures["fleiss_kappa"] == json.loads(other)["fleiss_kappa"]
    assert first == again != other


def test_an_input_is_never_replaced_and_no_answers_is_an_error(cli, answer, saved_votes):
    path = saved_votes([replace(answer("a", "unlabelled"), spans=None)])
    assert "also an input" in cli("agree", path, "--html", path, code=1).stderr
    assert "no answers" in cli("agree", path, code=1).stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"text": "other"}, "different texts"),
        ({"annotator": "a"}, "answered twice"),
        ({"annotator": None}, "names no `annotator`"),
        ({"spans": [Span(2, 9, "Feature")]}, "not inside its text"),
    ],
)
def test_answers_built_in_python_are_checked(answer, change, message):
    votes = [answer("a", "plot"), replace(answer("b", "plot"), **change)]
    with pytest.raises(GoldspanError, match=f"review r1.*{message}"):
        measure_agreement(Answers(votes))


def test_real_exports(cli, data):
    exports = data / "label-studio"
    figures = json.loads(cli("agree", *sorted(exports.glob("legalner/*")), "--json").stdout)
    assert (figures["annotators"], figures["reviews"]) == (4, 25)
    assert figures["span_f1"] > 0.95
    assert figures["verdict"]["headline"].endswith("because of DATE_OF_HEARING")
    plain, expanded = (
        json.loads(cli("agree", exports / f"edge-cases-{kind}.json", "--json").stdout)
        for kind in ("plain", "expanded")
    )
    assert plain["span_f1"] == expanded["span_f1"]
    assert (plain["annotators"], plain["notes"]["skipped"]) == (3, 1)
