"""The `forecheck` command."""
