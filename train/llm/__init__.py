"""Asks a language model for spans, through the OpenAI-compatible chat protocol."""
