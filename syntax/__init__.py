"""Tokens, sentences, part-of-speech tags, chunks and case."""

from .tokens import Tokens, tokenize

__all__ = ["Tokens", "tokenize"]
