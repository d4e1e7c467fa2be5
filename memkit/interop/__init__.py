"""Chats from other programs, and the names that LangChain's tutorials use."""
