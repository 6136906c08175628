"""What a tagger's network reads, how large it is, and how it is trained."""

from collections.abc import Mapping
from itertools import product
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from goldspan.corpora import GoldspanError
from goldspan.corpora.settings import NOTHING, make_settings

Feature = Literal["word", "affix", "char", "pos", "chunk", "case"]
Size = Annotated[int, Meta(ge=1, le=4096)]
Count = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, lt=1)]
Rate = Annotated[float, Meta(gt=0, le=1)]

BUNDLED, WORD2VEC = "bundled", "word2vec"
# The vectors of a student that was distilled from an encoder.
PIECES = "pieces"


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The defaults are the `fast` preset. docs/reference/taggers.md explains each setting."""

    features: tuple[Feature, ...] = ("word", "pos", "chunk", "case")
    rules: str | None = "generic"
    # The pack was fitted on the corpus, so its votes there are too good to learn from.
    rules_know_corpus: bool = False
    vectors: str | None = BUNDLED
    encoder: str | None = None
    encoder_layers: Count | None = None
    tuned_layers: Annotated[int, Meta(ge=0)] = 0

    vocabulary: Count = 100_000
    word_width: Size = 96
    tag_width: Size = 8
    units: Size = 64
    bidirectional: bool = True
    dense: Annotated[int, Meta(ge=0, le=4096)] = 0
    crf: bool = True
    window: Annotated[int, Meta(ge=6, le=500)] = 100

    dropout: Share = 0.25
    recurrent_dropout: Share = 0.0
    word_dropout: Share = 0.65
    optimizer: Literal["adam", "rmsprop"] = "adam"
    learning_rate: Rate = 5e-3
    encoder_rate: Rate = 1e-4
    final_rate: Annotated[float, Meta(ge=0, le=1)] = 0.02
    warmup: Share = 0.0
    clip: Annotated[float, Meta(gt=0)] | None = 5.0
    batch_tokens: Count = 400
    batch_sentences: Count | None = None
    # None suits the number to the corpus: as many as read `training_tokens`, within limits.
    epochs: Count | None = None
    training_tokens: Count = 800_000
    # None leaves raw reviews to the pack and to Word2Vec.
    raw_tokens: Count | None = 500_000
    patience: Count | None = None
    dev_share: Annotated[float, Meta(gt=0, le=0.5)] = 0.1

    # Without it, polarity and links come from the rules, whatever the corpus holds.
    polarity: bool = True
    # Whether reviews' ratings teach the polarity of spans that have none.
    weak_ratings: bool = False
    polarity_pretrained: bool = True
    polarity_units: Size = 32
    polarity_heads: Annotated[int, Meta(ge=1, le=32)] = 1
    polarity_reach: Count = 20
    polarity_layers: Annotated[int, Meta(ge=0)] = 4
    polarity_dropout: Share = 0.15
    polarity_rate: Rate = 3e-3
    polarity_epochs: Count | None = None

    def __post_init__(self) -> None:
        if not (self.vectors or self.encoder or {"word", "affix", "char"} & set(self.features)):
            raise ValueError(
                "the network needs word, affix or char features, vectors or an encoder"
            )

    @property
    def needs_syntax(self) -> bool:
        """Say whether the syntax model must run, for the rules or for the features."""
        return bool(self.rules or {"pos", "chunk"} & set(self.features))


PRESETS = {
    "fast": Settings(),
    "best": Settings(
        encoder="FacebookAI/roberta-base",
        word_width=128,
        units=96,
        dropout=0.3,
        learning_rate=3e-3,
        batch_tokens=500,
        polarity_units=64,
        polarity_heads=2,
        polarity_reach=40,
        polarity_rate=2e-3,
    ),
    # Tables 5 and 6 of the paper.
    "paper": Settings(
        features=("word", "pos"),
        rules=None,
        vectors=None,
        word_width=20,
        tag_width=20,
        units=50,
        dense=50,
        window=75,
        dropout=0.0,
        recurrent_dropout=0.1,
        word_dropout=0.0,
        optimizer="rmsprop",
        learning_rate=1e-3,
        final_rate=1.0,
        clip=None,
        batch_sentences=32,
        epochs=5,
        patience=2,
        raw_tokens=None,
        polarity_rate=5e-3,
    ),
}

# What fixes the shape of the span network. A tagger can start from another only if these agree.
NETWORK_SHAPE = (
    *("features", "vectors", "encoder", "encoder_layers"),
    *("word_width", "tag_width", "units", "bidirectional", "dense", "crf"),
)
# What a fine-tuned tagger takes over from its start.
INHERITED = (
    *NETWORK_SHAPE,
    *("rules", "window", "polarity_units", "polarity_heads", "polarity_reach"),
)
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"

# The paper's twelve, in its order: lstm, lstm+crf, lstm+pos, ..., bilstm+pos+chunk+crf.
VARIANTS: dict[str, dict[str, Any]] = {
    "+".join([network, *features, *["crf"] * crf]): {
        "bidirectional": network == "bilstm",
        "features": ("word", *features),
        "crf": crf,
    }
    for network, features, crf in product(
        ("lstm", "bilstm"), ((), ("pos",), ("pos", "chunk")), (False, True)
    )
}


def choose_settings(
    preset: str | None = None, variant: str | None = None, changes: Mapping[str, Any] | None = None
) -> Settings:
    """Return a preset's settings, or those of one of the paper's variants, with `changes`.

    Values may be text, as typed on a command line.
    """
    preset = preset or ("paper" if variant else "fast")
    if preset not in PRESETS:
        raise GoldspanError(f"There is no preset {preset!r}. Choose {', '.join(PRESETS)}.")
    values = structs.asdict(PRESETS[preset])
    if variant is not None:
        if preset != "paper":
            raise GoldspanError(f"Variants belong to the paper preset, not to {preset}.")
        values |= VARIANTS[variant_name(variant)]
    changes = dict(changes or {})
    if isinstance(typed := changes.get("features"), str):
        parts = map(str.strip, typed.split(","))
        changes["features"] = [part for part in parts if part not in ("", NOTHING)]
    return make_settings(Settings, changes, **values)


def fine_tuning(start: Settings) -> dict[str, Any]:
    """Return the schedule for fine-tuning a tagger with these settings.

    An encoder's layers stay frozen, since tuning them is many times slower.
    """
    if not start.encoder:
        return {"learning_rate": 3e-3, "training_tokens": 400_000, "polarity_rate": 1e-3}
    changes = {"learning_rate": 1e-3, "training_tokens": 300_000, "polarity_rate": 5e-4}
    return changes | {"polarity_layers": 0, "encoder_rate": 5e-5}


def without_english(settings: Settings) -> dict[str, Any]:
    """Return the changes that take the English syntax, vectors, rules and encoder from a preset."""
    return {
        "features": ("word", "affix", "char", "case"),
        "rules": None,
        "vectors": None,
        "encoder": settings.encoder and MULTILINGUAL_ENCODER,
    }


def variant_name(typed: str) -> str:
    """Return the name of the variant that was typed, in whatever order or case.

    >>> variant_name("BiLSTM + CRF + POS"), variant_name("lstm-pos")
    ('bilstm+pos+crf', 'lstm+pos')
    """
    parts = typed.lower().replace("chunker", "chunk").replace("-", " ").replace("+", " ").split()
    for name in VARIANTS:
        if sorted(name.split("+")) == sorted(parts):
            return name
    raise GoldspanError(f"There is no variant {typed!r}. Choose {', '.join(VARIANTS)}.")
