"""Merges several sources of spans into one silver corpus, with a label model."""
