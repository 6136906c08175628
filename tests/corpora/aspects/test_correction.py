import numpy as np
import pytest

from goldspan.corpora.aspects.correction import BLAME, PRAISE, SILENT, correct_counts


def tables(tagger, people, sample):
    confusion = np.zeros((1, 4, 4), np.intp)
    np.add.at(confusion[0], (tagger[sample], people[sample]), 1)
    return np.bincount(tagger, minlength=4)[None], confusion


def corpus(chance, rate, size=5000):
    """Draw says of people, and of a tagger that misses 30% and takes 30% of praise for blame."""
    people = chance.choice(4, size, p=[0.2 * rate, 0, 0.8 * rate, 1 - rate])
    tagger = np.where((people == PRAISE) & (chance.random(size) < 0.3), BLAME, people)
    return np.where(chance.random(size) < 0.3, SILENT, tagger), people


@pytest.mark.parametrize(("rate", "size"), [(0.5, 200), (0.1, 50), (0.005, 100)])
def test_intervals_cover_the_truth_for_common_and_rare_aspects(rate, size):
    chance = np.random.default_rng(0)
    tagger, people = corpus(chance, rate)
    blame, _, praise, _ = np.bincount(people)
    covered = []
    for _ in range(80):
        found = correct_counts(*tables(tagger, people, chance.choice(5000, size, replace=False)))
        pairs = zip(found[1:], (blame, praise, praise / (praise + blame)), strict=True)
        covered.append([ends[0, 0] <= truth <= ends[0, 1] for ends, truth in pairs])
    assert np.mean(covered, axis=0).min() >= 0.92


def test_a_large_sample_gives_the_power_tuned_estimate_and_a_narrow_interval():
    tagger, people = corpus(np.random.default_rng(0), 0.5)
    found = correct_counts(*tables(tagger, people, slice(1500)))
    f, y = tagger == BLAME, people == BLAME
    power = np.cov(f[:1500], y[:1500])[0, 1] / f[:1500].var(ddof=1)
    expected = 5000 * (y - power * f)[:1500].mean() + power * f.sum()
    assert found.counts[0, BLAME] == pytest.approx(expected, rel=0.03)
    assert y.sum() - 120 < found.blame[0, 0] < found.blame[0, 1] < y.sum() + 120 < f.sum()


def test_validating_every_review_gives_peoples_counts():
    tagger, people = corpus(np.random.default_rng(0), 0.5, 100)
    found, counts = correct_counts(*tables(tagger, people, slice(None))), np.bincount(people)
    assert found.counts[0].tolist() == counts[:SILENT].tolist()
    assert found.blame[0].tolist() == [counts[BLAME]] * 2
