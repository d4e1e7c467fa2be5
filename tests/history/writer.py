"""The work of one writing process."""

from memkit import ConversationBufferMemory, SQLChatMessageHistory


def write_turns(url, name, count, acknowledge=None):
    memory = ConversationBufferMemory(chat_memory=SQLChatMessageHistory("shared", url))
    for number in range(count):
        text = f"{name}-{number}"
        memory.save_context({"input": text}, {"response": text})
        if acknowledge:
            acknowledge.send(text)
