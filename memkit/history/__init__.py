"""Histories: the log of a conversation, and the notes that memories keep beside it.

Read `base` and `in_memory` first. `sql` keeps the same things in a database, and leaves the
details to `database`, `tables` and `address`.
"""
