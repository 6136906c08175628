"""Mines rules from corrected reviews and from raw ones."""
