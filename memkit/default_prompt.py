"""The prompt that a chain uses when it is given none."""

from typing import Any, Self

from memkit.messages import Message, SystemMessage
from memkit.prompts import ChatPromptTemplate, MessagesPlaceholder

INSTRUCTIONS = (
    "You are a helpful assistant. Use what the user told you earlier. "
    'Speak to the user as "you". Answer briefly.'
)


class DefaultPrompt(ChatPromptTemplate):
    """Instructions, then whatever the memory loaded, then the user's new message."""

    @classmethod
    def for_memory(cls, memory_variables: list[str], input_key: str) -> Self:
        """Make the prompt with a place for each of a memory's variables."""
        places = [MessagesPlaceholder(name) for name in memory_variables]
        return cls.from_messages([("system", INSTRUCTIONS), *places, ("human", f"{{{input_key}}}")])

    def format_messages(self, **values: Any) -> list[Message]:
        """Summaries and notes join the instructions: many models allow one system message."""
        messages = super().format_messages(**values)
        dialogue = [message for message in messages if message.type != "system"]
        if len(dialogue) == len(messages) - 1:
            return messages
        notes = [m.content for m in messages if m.type == "system" and m.content]
        return [SystemMessage("\n\n".join(notes)), *dialogue]
