"""A second top for an encoder: layers of its own, over the frozen ones that both share."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import torch
from torch import nn

from goldspan.nets.threads import ENCODER_LOCK
from goldspan.train.settings import Settings

from .encoder import Encoder
from .encoder_files import load_encoder, set_depth
from .layer_stack import layers_of

# The shared layers' output for a whole shard is about half of this.
_ACTIVATION_BYTES = 1_500_000_000


class EncoderHead(Encoder):
    """Adds tuned layers of its own to the frozen layers of another encoder, its trunk."""

    def __init__(self, trunk: Encoder, settings: Settings, model: Any, shared: int) -> None:
        """Make `model` use the trunk's weights below the layer `shared`, and tune the rest."""
        nn.Module.__init__(self)
        own = {id(each) for each in layers_of(model)[shared:].parameters()}
        taken = {name for name, each in model.named_parameters() if id(each) in own}
        weights = trunk.model.state_dict(keep_vars=True)
        common = {name: each for name, each in weights.items() if name not in taken}
        model.load_state_dict(common, strict=False, assign=True)
        tuned = model.config.num_hidden_layers - shared
        self._adopt(trunk.tokenizer, model.to(trunk.model.device), settings, tuned, "the encoder")
        self.rate_share = settings.encoder_rate / settings.polarity_rate
        self.int8.share(trunk.int8, shared)

    @classmethod
    def pretrained(cls, trunk: Encoder, settings: Settings) -> "EncoderHead":
        """Make a head from pretrained layers.

        They are the source's top layers, or those right above the trunk's frozen ones if it has too
        few to reach the top.
        """
        own = min(settings.polarity_layers, trunk.depth)
        shared = min(trunk.depth - own, len(trunk.frozen))
        model = load_encoder(str(settings.encoder), shared + own, whole=False)[1]
        return cls(trunk, settings, model, shared)

    @classmethod
    def copied(cls, trunk: Encoder, settings: Settings, source: Encoder) -> "EncoderHead":
        """Make a head whose layers start as copies of the top ones of `source`.

        The source is an encoder of the tagger that the trunk started from.
        """
        depth = len(source.stack.layers)
        own = max(settings.polarity_layers, depth - len(source.frozen), depth - len(trunk.frozen))
        own = min(own, depth)
        return cls(trunk, settings, source.copy_top(own), depth - own)

    @classmethod
    def blank(cls, trunk: Encoder, settings: Settings, shared: int, own: int) -> "EncoderHead":
        """Make a head with `own` untrained layers over `shared` ones, to load weights into."""
        config = deepcopy(trunk.model.config)
        set_depth(config, shared + own)
        with torch.device("cpu" if own else "meta"):  # Drawing random weights takes seconds.
            model = type(trunk.model)(config).eval()
        return cls(trunk, settings, model if own else _with_buffers(model, trunk.model), shared)

    @contextmanager
    def sharing_activations(self, trunk: Encoder) -> Iterator[None]:
        """Let the shared layers read a sequence once inside the block, for trunk and head alike."""
        with ENCODER_LOCK:
            if self in trunk.readers:
                yield
                return
            self.spare_bytes = _ACTIVATION_BYTES
            trunk.readers.append(self)
            try:
                yield
            finally:
                trunk.readers.pop()
                self.cache, self.spare_bytes = {}, 0


def _with_buffers(model: Any, source: Any) -> Any:
    """Give a model the source's buffers, some of which no state dict holds."""
    for name, _ in list(model.named_buffers()):
        owner, _, attribute = name.rpartition(".")
        setattr(model.get_submodule(owner), attribute, source.get_buffer(name))
    return model
