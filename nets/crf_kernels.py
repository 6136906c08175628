"""The CRF's dynamic programs, compiled. They work on scaled probabilities, in double precision.

Tag 0 is O, and tags 2k + 1 and 2k + 2 are B- and I- of label k. `transitions` has the shape
(tags + 1, tags + 1): its last row scores starting with each tag, and its last column ending.
`factors` are its exponentials.
"""

import math

import numpy as np

from .compiling import Array, compiled, interpretable

# No tag's weight falls to zero, so some legal path always has a probability.
_LOWEST_SCORE = -200.0


@interpretable
def _exponentiate(scores: Array, allowed: Array, weights: Array) -> float:
    """Fill `weights` with one token's exponentiated scores, and return the shift taken off."""
    top = -1e30
    for tag in range(len(scores)):
        if allowed[tag]:
            top = max(top, float(scores[tag]))
    for tag in range(len(scores)):
        score = max(float(scores[tag]) - top, _LOWEST_SCORE)
        weights[tag] = math.exp(score) if allowed[tag] else 0.0
    return top


@interpretable
def _forward_backward(
    length: int, factors: Array, weights: Array, alpha: Array, beta: Array
) -> float:
    """Run forward-backward: return log Z, and leave the marginals as `alpha * beta`.

    `weights` is rescaled so that the probability of going from i to j is
    alpha[t - 1, i] * factors[i, j] * weights[t, j] * beta[t, j].
    """
    tags, log_total = weights.shape[1], 0.0
    for t in range(length):
        total = 0.0
        for j in range(tags):
            incoming = factors[tags, j] if t == 0 else 0.0
            for i in range(tags if t and weights[t, j] else 0):
                incoming += alpha[t - 1, i] * factors[i, j]
            if t == length - 1:
                weights[t, j] *= factors[j, tags]
            alpha[t, j] = incoming * weights[t, j]
            total += alpha[t, j]
        log_total += math.log(total)
        scale = 1 / total
        for j in range(tags):
            alpha[t, j] *= scale
            weights[t, j] *= scale
    for j in range(tags):
        beta[length - 1, j] = 1.0
    for t in range(length - 2, -1, -1):
        for i in range(tags):
            total = 0.0
            for j in range(tags):
                total += factors[i, j] * weights[t + 1, j] * beta[t + 1, j]
            beta[t, i] = total
    return log_total


@compiled
def loss_and_gradients(
    emissions: Array, allowed: Array, lengths: Array, importance: Array, factors: Array
) -> tuple[float, Array, Array]:
    """Return minus the log probability of the allowed paths, and its two gradients.

    They are by the emissions, (time, sequences, tags), and by the transitions.
    """
    time, sequences, tags = emissions.shape
    anything = np.ones(tags, np.bool_)
    weights, alpha, beta = np.empty((time, tags)), np.empty((time, tags)), np.empty((time, tags))
    loss, by_emission, by_transition = 0.0, np.zeros_like(emissions), np.zeros_like(factors)
    for n in range(sequences):
        length = lengths[n]
        for restricted in (False, True):
            sign = -importance[n] if restricted else importance[n]
            for t in range(length):
                choice = allowed[t, n] if restricted else anything
                loss += sign * _exponentiate(emissions[t, n], choice, weights[t])
            loss += sign * _forward_backward(length, factors, weights, alpha, beta)
            for t in range(length):
                for j in range(tags):
                    if weights[t, j] == 0:
                        continue
                    share = sign * alpha[t, j] * beta[t, j]
                    by_emission[t, n, j] += share
                    if t == 0:
                        by_transition[tags, j] += share
                    if t == length - 1:
                        by_transition[j, tags] += share
                    onward = sign * weights[t, j] * beta[t, j]
                    for i in range(tags if t else 0):
                        by_transition[i, j] += alpha[t - 1, i] * factors[i, j] * onward
    return loss, by_emission, by_transition


@interpretable
def _viterbi(
    emissions: Array, transitions: Array, backpointers: Array, best: Array, path: Array
) -> None:
    length, tags = emissions.shape
    for j in range(tags):
        best[0, j] = transitions[tags, j] + emissions[0, j]
    for t in range(1, length):
        for j in range(tags):
            top, source = best[t - 1, 0] + transitions[0, j], 0
            for i in range(1, tags):
                if best[t - 1, i] + transitions[i, j] > top:
                    top, source = best[t - 1, i] + transitions[i, j], i
            best[t, j], backpointers[t, j] = top + emissions[t, j], source
    top = -math.inf
    for j in range(tags):
        if not j or best[length - 1, j] + transitions[j, tags] > top:
            top, path[length - 1] = best[length - 1, j] + transitions[j, tags], j
    for t in range(length - 1, 0, -1):
        path[t - 1] = backpointers[t, path[t]]


@interpretable
def decode(
    emissions: Array, bounds: Array, transitions: Array, factors: Array
) -> tuple[Array, Array, Array, Array]:
    """Return the best path, the marginals, the path's spans and the spans' probabilities.

    A span is (first, stop, label). Sequence n is `emissions[bounds[n]:bounds[n + 1]]`, and none is
    empty.
    """
    count, tags = emissions.shape
    time = 0
    for n in range(len(bounds) - 1):
        time = max(time, bounds[n + 1] - bounds[n])
    anything = np.ones(tags, np.bool_)
    weights, alpha, beta = np.empty((time, tags)), np.empty((time, tags)), np.empty((time, tags))
    backpointers = np.empty((time, tags), np.int32)
    paths, marginals = np.empty(count, np.intp), np.empty_like(emissions)
    spans, probabilities, found = np.empty((count, 3), np.intp), np.empty(count), 0
    for n in range(len(bounds) - 1):
        low, length = bounds[n], bounds[n + 1] - bounds[n]
        path = paths[low : low + length]
        _viterbi(emissions[low : low + length], transitions, backpointers, alpha, path)
        for t in range(length):
            _exponentiate(emissions[low + t], anything, weights[t])
        _forward_backward(length, factors, weights, alpha, beta)
        for t in range(length):
            for j in range(tags):
                marginals[low + t, j] = alpha[t, j] * beta[t, j]
        t = 0
        while t < length:
            first, t = t, t + 1
            if path[first] == 0:
                continue
            label = (path[first] - 1) // 2
            inside, probability = 2 * label + 2, alpha[first, path[first]]
            while t < length and path[t] == inside:
                probability *= factors[path[t - 1], inside] * weights[t, inside]
                t += 1
            # The span must also end here: take off the paths on which it goes on.
            rest = beta[t - 1, path[t - 1]]
            if t < length:
                rest -= factors[path[t - 1], inside] * weights[t, inside] * beta[t, inside]
            spans[found, 0], spans[found, 1], spans[found, 2] = low + first, low + t, label
            probabilities[found] = probability * rest
            found += 1
    return paths, marginals, spans[:found], probabilities[:found]
