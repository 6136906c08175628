import numpy as np
import pytest

from goldspan.nets.batching import make_batches, make_windows

BOUNDS = np.cumsum([0, 1, 12, 13, 500, 3, 25])


@pytest.mark.parametrize("longest", [6, 12, 75])
def test_windows_answer_for_each_token_once_and_stay_in_their_sequence(longest):
    windows = make_windows(BOUNDS, longest)
    assert [*windows.firsts, BOUNDS[-1]] == [0, *windows.stops]
    assert (windows.ends - windows.starts).max() <= longest
    owner = np.searchsorted(BOUNDS, windows.starts, "right")
    assert (windows.ends <= BOUNDS[owner]).all()
    inner = ~np.isin(windows.firsts, BOUNDS)
    assert inner.any() and (windows.starts < windows.firsts)[inner].all()


@pytest.mark.parametrize("size", [None, 4])
def test_batches_hold_each_token_once(size):
    batches = make_batches(BOUNDS[:-1], BOUNDS[1:], 40, np.random.default_rng(0), size=size)
    positions = np.concatenate([batch.positions[batch.mask] for batch in batches])
    assert sorted(positions) == list(range(BOUNDS[-1]))
    assert all((BOUNDS[batch.sequences] == batch.positions[0]).all() for batch in batches)
    assert sorted(len(batch.lengths) for batch in batches) == ([2, 4] if size else [1, 1, 1, 3])
