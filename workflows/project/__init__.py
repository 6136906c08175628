"""Runs a whole annotation project from one folder: `init`, `next` and `status`."""
