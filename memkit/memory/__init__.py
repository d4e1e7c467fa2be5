"""Memories: each one decides what part of the past goes into the next prompt."""
