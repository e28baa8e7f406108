"""Fits the embedded models from the data in this folder. See docs/models.md."""
