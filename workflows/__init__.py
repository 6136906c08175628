"""The public functions that join the stages."""
