"""A random encoder that is small enough for tests, and needs no download."""

import pytest


def save_tiny_encoder(folder, kind, words, layers, width=32, **settings):
    transformers = pytest.importorskip("transformers")
    import torch

    pieces = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", *words]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    config = getattr(transformers, f"{kind}Config")(
        vocab_size=len(pieces),
        hidden_size=width,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=48,
        pad_token_id=1,
        **settings,
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder
