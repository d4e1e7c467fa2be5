"""Histories: append-only logs of messages, which memories are views of."""
