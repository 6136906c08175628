"""Sampling, Label Studio rounds, agreement and curation."""
