"""Runs the layers of BERT and its kin in 8-bit integers, which a CPU multiplies twice as fast.

Each word piece is rounded by a scale of its own, and sequences are never padded. So a sequence's
states are the same to the last bit, whatever it is batched with.
"""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from goldspan.nets.threads import one_thread

_ARCHITECTURES = ("bert", "camembert", "roberta", "xlm-roberta")
# A narrower encoder spends more on rounding than it saves.
_LEAST_WIDTH = 256
# The pieces that go through the layers together. More would outgrow the CPU's cache.
_PACK_PIECES = 384
_BLOCK = 32
_HADAMARD = reduce(torch.kron, [torch.tensor([[1.0, 1.0], [1.0, -1.0]])] * 5)
# Inputs are rotated as whole numbers, this many to a unit, whose sums are exact in any order.
_GRID = 1024
# Shows which of each layer's inputs are large. Another text would change the rounding.
SAMPLE = (
    "The room wasn't clean, but our waiter was friendly and the view is AMAZING!",
    "I bought two in 2019 for $35; one broke after a week, so I sent it back to Amazon.",
    "Too slow. Das Essen war kalt, pero el servicio fue bueno. 部屋は狭い。",
)


class Int8Layers:
    """Holds 8-bit copies of a model's layers, each made when it is first run."""

    def __init__(self, model: Any, sample: Sequence[Sequence[int]]) -> None:
        """`sample` holds the word pieces of each text of SAMPLE."""
        self.model, self.sample = model, sample
        self._below: tuple[Int8Layers, int] | None = None
        self.enabled = True
        self._made: dict[int, _Layer] = {}

    def share(self, other: "Int8Layers", depth: int) -> None:
        """Use another model's copies for the lowest `depth` layers, which are the same in both."""
        self._below, self.enabled = (other, depth), other.enabled

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the copies, since oneDNN's weights cannot be pickled."""
        return vars(self) | {"_made": {}}

    @property
    def usable(self) -> bool:
        """Say whether the model's architecture and device, and this machine, allow it."""
        config = self.model.config
        return bool(
            self.enabled
            and config.model_type in _ARCHITECTURES
            and config.hidden_size >= _LEAST_WIDTH
            and not (config.hidden_size % _BLOCK or config.intermediate_size % _BLOCK)
            and config.hidden_act == "gelu"
            and getattr(config, "position_embedding_type", "absolute") == "absolute"
            and not getattr(config, "is_decoder", False)
            and self.model.device.type == "cpu"
            and has_kernels()
        )

    @torch.no_grad()
    def run(
        self, rows: Sequence[Sequence[int]], numbers: range, lower: Sequence[Tensor] | None = None
    ) -> list[Tensor]:
        """Return each sequence's states, (pieces, width), after the layers with these `numbers`.

        They read `lower`, or else the sequences' embeddings.
        """
        if lower is not None and not numbers:
            return list(lower)
        layers = [self._layer(number) for number in numbers]
        found: dict[int, Tensor] = {}
        for pack in _packs(rows):
            lengths = [len(rows[at]) for at in pack]
            if lower is None:
                states = self._embed([rows[at] for at in pack])
            else:
                states = torch.cat([lower[at] for at in pack])
            for layer in layers:
                states = layer(states, lengths)
            found |= dict(zip(pack, states.split(lengths), strict=True))
        return [found[at] for at in range(len(rows))]

    def _embed(self, rows: Sequence[Sequence[int]]) -> Tensor:
        alike = (torch.tensor(list(group)) for _, group in groupby(rows, len))
        return torch.cat([self.model.embeddings(input_ids=ids).flatten(0, 1) for ids in alike])

    def _layer(self, number: int) -> "_Layer":
        if self._below and number < self._below[1]:
            return self._below[0]._layer(number)
        source, made = self.model.encoder.layer[number], self._made.get(number)
        if made is None or not made.is_copy_of(source):
            with one_thread():
                sample = self._layer(number - 1).sample if number else self._embed(self.sample)
                heads, lengths = self.model.config.num_attention_heads, list(map(len, self.sample))
                made = self._made[number] = _Layer(source, heads, sample, lengths)
        return made


class _Layer:
    """Does the work of a BertLayer on sequences that are laid end to end, as (pieces, width)."""

    def __init__(self, source: Any, heads: int, sample: Tensor, lengths: list[int]) -> None:
        attention, self.heads = source.attention, heads
        self.project = _Linear(attention.self.query, attention.self.key, attention.self.value)
        self.mix, self.first_norm = _Linear(attention.output.dense), attention.output.LayerNorm
        self.widen, self.narrow = _Linear(source.intermediate.dense), _Linear(source.output.dense)
        self.second_norm, self._mark = source.output.LayerNorm, _mark_of(source)
        self.sample = self(sample, lengths)

    def is_copy_of(self, source: Any) -> bool:
        """Say whether the layer has not been trained since this was made from it."""
        return torch.equal(self._mark, _mark_of(source))

    def __call__(self, states: Tensor, lengths: list[int]) -> Tensor:
        projected, attended, first = self.project(states.clone()), torch.empty_like(states), 0
        for length, group in groupby(lengths):
            count = len(list(group))
            own, first = slice(first, first + count * length), first + count * length
            inputs = projected[own].view(count, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
            found = scaled_dot_product_attention(*inputs).transpose(1, 2)
            attended[own].view_as(found).copy_(found)
        states = self.first_norm(self.mix(attended).add_(states))
        wide = torch.ops.aten.gelu_(self.widen(states.clone()))
        output: Tensor = self.second_norm(self.narrow(wide).add_(states))
        return output


class _Linear:
    """Stands for linear layers side by side. The first input that it gets calibrates it.

    A few of RoBERTa's channels are so large that the others would be rounded away. So each channel
    is centred, and half of its scale moves to the weights (SmoothQuant, Xiao et al. 2023). Then a
    Hadamard matrix spreads each over its block of channels (QuaRot, Ashkboos et al. 2024).
    """

    def __init__(self, *parts: nn.Linear) -> None:
        self._parts = parts

    def _calibrate(self, sample: Tensor) -> None:
        weight = torch.cat([part.weight for part in self._parts])
        spread, self.mean = torch.std_mean(sample, 0)
        self.bias = torch.cat([part.bias for part in self._parts]) + weight @ self.mean
        self.scale = _GRID * spread.clamp(min=spread.median()).clamp(min=1e-6).rsqrt()
        weight = _rotate(weight.div_(self.scale * _BLOCK))
        # Without VNNI a CPU adds two neighbouring products in 16 bits, where 255 * 128 just fits.
        self.steps = torch.maximum(_step(weight), _step(weight[:, ::2] + weight[:, 1::2]))
        whole = weight.div_(self.steps[:, None]).round_()
        # oneDNN wants unsigned inputs, so 128 is added to them.
        self.offsets, self._parts = -128 * whole.sum(1) * self.steps, ()
        self.packed = torch.ops.onednn.qlinear_prepack(whole.int().char(), None)
        self.zeros = torch.zeros(len(whole), dtype=torch.long)

    def __call__(self, inputs: Tensor) -> Tensor:
        """Map (pieces, inputs) to (pieces, outputs). It overwrites `inputs`, to spare memory."""
        if self._parts:
            self._calibrate(inputs)
        values = _rotate(inputs.sub_(self.mean).mul_(self.scale).round_())
        step = _step(values)[:, None]
        whole = values.div_(step).add_(128.5).int().byte()  # Faster than in one cast.
        products: Tensor = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 0, self.packed, self.steps, self.zeros, self.offsets,
            1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        return products.mul_(step).add_(self.bias)


def _rotate(values: Tensor) -> Tensor:
    return (values.view(-1, _BLOCK) @ _HADAMARD).view_as(values)


def _step(values: Tensor) -> Tensor:
    """Return for each row the unit in which its largest magnitude is 127."""
    return torch.maximum(values.amax(1), -values.amin(1)).clamp_(min=1e-20) / 127


@cache
@torch.no_grad()
def has_kernels() -> bool:
    """Say whether torch has oneDNN's 8-bit products for this CPU, and whether they are right."""
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return False
    inputs = torch.arange(64.0 * _LEAST_WIDTH).sin().view(64, -1)
    layer = nn.utils.skip_init(nn.Linear, _LEAST_WIDTH, 64)
    layer.load_state_dict({"weight": inputs, "bias": inputs[0, :64]})
    try:
        error = _Linear(layer)(inputs.clone()) - layer(inputs)
    except (AttributeError, RuntimeError):  # They are torch's own, and may change with it.
        return False
    return bool(error.norm() < 0.02 * layer(inputs).norm())


def _mark_of(layer: Any) -> Tensor:
    """Return a few of a layer's weights. Training, or an adapter, changes nearly every one."""
    mark: Tensor = layer.output.dense.weight[0].clone()
    return mark


def _packs(rows: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Group the sequences' numbers, by length, into packs of about _PACK_PIECES."""
    pack: list[int] = []
    size = 0
    for at in sorted(range(len(rows)), key=lambda at: len(rows[at])):
        pack.append(at)
        size += len(rows[at])
        if size >= _PACK_PIECES:
            yield pack
            pack, size = [], 0
    if pack:
        yield pack
