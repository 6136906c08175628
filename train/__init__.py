"""Taggers: their features, training, storage and evaluation."""
