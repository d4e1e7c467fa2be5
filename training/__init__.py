"""Rebuilds the local model's memory adapter. README.md says how."""
