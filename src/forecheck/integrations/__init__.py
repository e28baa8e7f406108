"""Thin shells that put the gate into an agent. None holds a check or a threshold."""
