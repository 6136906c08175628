"""Opens a Hugging Face encoder, without running anyone's code."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import msgspec

from goldspan.corpora import GoldspanError
from goldspan.corpora.errors import import_extra

from .layer_stack import layers_of

# How the names end of the settings that have an entry for each layer.
_PER_LAYER = ("layer_types", "attention_window")


def load_encoder(source: str, layers: int | None, whole: bool) -> tuple[Any, Any, int]:
    """Return the tokenizer, the model, and how many layers the source has.

    Unless `whole`, the model keeps its lowest `layers`, or by default five sixths of them.
    """
    transformers = import_extra("transformers", "encoders", "An encoder")
    try:
        with quiet():
            config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
            if config.is_encoder_decoder or not hasattr(config, "max_position_embeddings"):
                raise ValueError("it is not an encoder like BERT")
            _refuse_other_code(config, Path(source))
            depth = config.num_hidden_layers
            if not whole:
                # The top layers serve the encoder's own pretraining task more than ours.
                set_depth(config, min(layers or depth - depth // 6, depth))
            tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            _check_vocabulary(tokenizer)
            model = transformers.AutoModel.from_pretrained(
                source, config=config, use_safetensors=True, trust_remote_code=False
            )
            layers_of(model)
    except (OSError, ValueError, TypeError, ImportError) as error:
        raise GoldspanError(
            f"The encoder {source} could not be loaded: {str(error).strip().splitlines()[0]} "
            "Name a Hugging Face model or a folder, with safetensors weights."
        ) from error
    if backend := getattr(tokenizer, "backend_tokenizer", None):
        backend.no_padding()
        backend.no_truncation()
    return tokenizer, model.float().eval(), depth


def set_depth(config: Any, depth: int) -> None:
    """Give a config `depth` layers, and as many entries in each of its per-layer lists."""
    lists = {
        name: value
        for name, value in vars(config).items()
        if isinstance(value, list) and name.endswith(_PER_LAYER)
    }
    # The uncut lists are saved too, since the polarity network may use higher layers.
    if lists := lists | getattr(config, "uncut_layers", {}):
        config.uncut_layers = lists
    for name, value in lists.items():
        setattr(config, name, list(islice(cycle(value), depth)))
    config.num_hidden_layers = depth


def _check_vocabulary(tokenizer: Any) -> None:
    """Refuse the empty tokenizer that transformers makes when its files are missing."""
    if len(tokenizer) - len(set(tokenizer.all_special_tokens)) < 2:
        raise ValueError("it has no tokenizer files. Save the tokenizer beside the weights.")


def _refuse_other_code(config: Any, folder: Path) -> None:
    """Refuse a config that asks for a kernel from the hub, an adapter or a pickle."""
    asked = [
        key for key in ("transformers_weights", "quantization_config") if getattr(config, key, None)
    ]
    kernels = (getattr(config, f"_{part}_implementation", None) for part in ("attn", "experts"))
    asked += [str(name) for name in kernels if name not in (None, "eager", "sdpa")]
    asked += [path.name for path in folder.glob("adapter_config.json")]
    for index in folder.glob("*.safetensors.index.json"):
        shards = msgspec.json.decode(index.read_bytes(), type=_Index).weight_map.values()
        asked += [name for name in shards if not re.fullmatch(r"[\w.-]+\.safetensors", name)]
    if asked:
        raise ValueError(f"it asks for {asked[0]}, which could run other people's code.")


class _Index(msgspec.Struct):
    weight_map: dict[str, str]


@contextmanager
def quiet() -> Iterator[None]:
    """Silence transformers, which warns of every layer left out and draws bars of its own."""
    from transformers.utils import logging

    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
