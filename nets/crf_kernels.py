"""The CRF's dynamic programs, compiled. They work on scaled probabilities, in double precision.

Tag 0 is O, and tags 2k + 1 and 2k + 2 are B- and I- of label k. `moves` is (tags + 1, tags + 1):
its last row holds the scores of starting with each tag, and its last column those of ending.
"""

import numpy as np

from .compiling import Array, compiled

# No tag's weight falls to zero, so some legal path always has a probability.
_LOWEST_SCORE = -200.0


@compiled
def _weigh(scores: Array, allowed: Array, weights: Array) -> float:
    """Fill `weights` with one token's exponentiated scores, and return the shift taken off."""
    top = -1e30
    for tag in range(len(scores)):
        if allowed[tag]:
            top = max(top, scores[tag])
    for tag in range(len(scores)):
        weights[tag] = np.exp(max(scores[tag] - top, _LOWEST_SCORE)) if allowed[tag] else 0.0
    return top


@compiled
def _sweep(length: int, odds: Array, weights: Array, ahead: Array, behind: Array) -> float:
    """Forward-backward. Returns log Z, and leaves the marginals as `ahead * behind`.

    `weights` is rescaled so that ahead[t - 1, i] * odds[i, j] * weights[t, j] * behind[t, j] is
    the probability of the move from i to j.
    """
    tags, log_total = weights.shape[1], 0.0
    for t in range(length):
        total = 0.0
        for j in range(tags):
            reach = odds[tags, j] if t == 0 else 0.0
            for i in range(tags if t else 0):
                reach += ahead[t - 1, i] * odds[i, j]
            if t == length - 1:
                weights[t, j] *= odds[j, tags]
            ahead[t, j] = reach * weights[t, j]
            total += ahead[t, j]
        log_total += np.log(total)
        scale = 1 / total
        for j in range(tags):
            ahead[t, j] *= scale
            weights[t, j] *= scale
    behind[length - 1] = 1.0
    for t in range(length - 2, -1, -1):
        for i in range(tags):
            total = 0.0
            for j in range(tags):
                total += odds[i, j] * weights[t + 1, j] * behind[t + 1, j]
            behind[t, i] = total
    return log_total


@compiled
def loss_and_gradients(
    emissions: Array, allowed: Array, lengths: Array, importance: Array, moves: Array
) -> tuple[float, Array, Array]:
    """Minus the log probability of the allowed paths, for a (time, sequences, tags) batch."""
    time, sequences, tags = emissions.shape
    odds, anything = np.exp(moves), np.ones(tags, np.bool_)
    weights, ahead, behind = np.empty((time, tags)), np.empty((time, tags)), np.empty((time, tags))
    loss, by_emission, by_move = 0.0, np.zeros_like(emissions), np.zeros_like(moves)
    for n in range(sequences):
        length = lengths[n]
        for restricted in (False, True):
            sign = -importance[n] if restricted else importance[n]
            for t in range(length):
                choice = allowed[t, n] if restricted else anything
                loss += sign * _weigh(emissions[t, n], choice, weights[t])
            loss += sign * _sweep(length, odds, weights, ahead, behind)
            for t in range(length):
                for j in range(tags):
                    if weights[t, j] == 0:
                        continue
                    share = sign * ahead[t, j] * behind[t, j]
                    by_emission[t, n, j] += share
                    if t == 0:
                        by_move[tags, j] += share
                    if t == length - 1:
                        by_move[j, tags] += share
                    onward = sign * weights[t, j] * behind[t, j]
                    for i in range(tags if t else 0):
                        by_move[i, j] += ahead[t - 1, i] * odds[i, j] * onward
    return loss, by_emission, by_move


@compiled
def _viterbi(emissions: Array, moves: Array, came_from: Array, best: Array, path: Array) -> None:
    length, tags = emissions.shape
    for j in range(tags):
        best[0, j] = moves[tags, j] + emissions[0, j]
    for t in range(1, length):
        for j in range(tags):
            top, source = best[t - 1, 0] + moves[0, j], 0
            for i in range(1, tags):
                if best[t - 1, i] + moves[i, j] > top:
                    top, source = best[t - 1, i] + moves[i, j], i
            best[t, j], came_from[t, j] = top + emissions[t, j], source
    path[length - 1] = np.argmax(best[length - 1] + moves[:tags, tags])
    for t in range(length - 1, 0, -1):
        path[t - 1] = came_from[t, path[t]]


@compiled
def decode(emissions: Array, bounds: Array, moves: Array) -> tuple[Array, Array, Array, Array]:
    """The best path, the marginals, the path's spans (first, stop, label) and their probabilities.

    Sequence n is `emissions[bounds[n]:bounds[n + 1]]`, and none is empty.
    """
    count, tags = emissions.shape
    time = np.diff(bounds).max() if count else 0
    odds, anything = np.exp(moves), np.ones(tags, np.bool_)
    weights, ahead, behind = np.empty((time, tags)), np.empty((time, tags)), np.empty((time, tags))
    came_from = np.empty((time, tags), np.int32)
    paths, marginals = np.empty(count, np.intp), np.empty_like(emissions)
    spans, chances, found = np.empty((count, 3), np.intp), np.empty(count), 0
    for n in range(len(bounds) - 1):
        low, length = bounds[n], bounds[n + 1] - bounds[n]
        path = paths[low : low + length]
        _viterbi(emissions[low : low + length], moves, came_from, ahead, path)
        for t in range(length):
            _weigh(emissions[low + t], anything, weights[t])
        _sweep(length, odds, weights, ahead, behind)
        for t in range(length):
            for j in range(tags):
                marginals[low + t, j] = ahead[t, j] * behind[t, j]
        t = 0
        while t < length:
            first, t = t, t + 1
            if path[first] == 0:
                continue
            label = (path[first] - 1) // 2
            inside, chance = 2 * label + 2, ahead[first, path[first]]
            while t < length and path[t] == inside:
                chance *= odds[path[t - 1], inside] * weights[t, inside]
                t += 1
            # The span must also end here: take off the paths on which it goes on.
            rest = behind[t - 1, path[t - 1]]
            if t < length:
                rest -= odds[path[t - 1], inside] * weights[t, inside] * behind[t, inside]
            spans[found, 0], spans[found, 1], spans[found, 2] = low + first, low + t, label
            chances[found] = chance * rest
            found += 1
    return paths, marginals, spans[:found], chances[:found]
