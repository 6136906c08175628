"""A network's weights by torch's names, and layers that work on numpy arrays and tensors alike."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np

from .compiling import Array

Arrays = Mapping[str, Array]
Shapes = dict[str, tuple[int, ...]]
# A numpy array or a torch tensor. All the values of one computation are of one kind.
Values = Any


def library(values: Values) -> ModuleType:
    """Return numpy or torch, whichever made `values`. Most of their functions share a name."""
    if isinstance(values, np.ndarray):
        return np
    import torch

    return torch


def part(weights: Mapping[str, Values], name: str) -> dict[str, Values]:
    """Return the weights of the module called `name`, under their names within it."""
    prefix = f"{name}."
    return {key[len(prefix) :]: each for key, each in weights.items() if key.startswith(prefix)}


def linear(weights: Mapping[str, Values], name: str, values: Values) -> Values:
    """Apply the linear layer called `name` to the last dimension of `values`."""
    weight, bias = weights[f"{name}.weight"], weights.get(f"{name}.bias")
    if not isinstance(values, np.ndarray):
        return library(values).nn.functional.linear(values, weight, bias)
    # One large product is far faster than numpy's loop over a stack of them.
    found = values.reshape(-1, weight.shape[1]) @ weight.T
    if bias is not None:
        found += bias
    return found.reshape(*values.shape[:-1], len(weight))


def softmax(scores: Values, axis: int) -> Values:
    """Turn scores into shares that sum to 1 along `axis`."""
    if not isinstance(scores, np.ndarray):
        return scores.softmax(axis)
    shares = np.exp(scores - scores.max(axis, keepdims=True))
    return shares / shares.sum(axis, keepdims=True)


def attend(
    weights: Mapping[str, Values], states: Values, query: Values, prior: Values, mask: Values
) -> Values:
    """Apply AdditiveAttention with these weights."""
    xp = library(states)
    inner = xp.tanh(linear(weights, "by_state", states) + linear(weights, "by_query", query))
    return softmax(xp.where(mask, linear(weights, "score", inner)[..., 0] + prior, -np.inf), 0)


def to_numpy(values: Values) -> Array:
    """Return `values` as a numpy array. A tensor on the CPU shares its memory with it."""
    return values if isinstance(values, np.ndarray) else values.numpy(force=True)


def linear_shapes(name: str, inputs: int, outputs: int) -> Shapes:
    """Return the shapes of the weights of a linear layer called `name`."""
    return {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}


def shapes_of(weights: Mapping[str, Values]) -> Shapes:
    """Return the shape of each of the weights."""
    return {name: tuple(each.shape) for name, each in weights.items()}
