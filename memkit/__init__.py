"""Conversation memory for LLM applications, small enough to read.

>>> from memkit import ConversationChain, ScriptedModel
>>> chain = ConversationChain(llm=ScriptedModel("Hello!"))  # a stand-in model
>>> chain.invoke(input="Hi!")
{'input': 'Hi!', 'history': '', 'response': 'Hello!'}
"""

from importlib import import_module
from typing import TYPE_CHECKING

from memkit.chain import ConversationChain
from memkit.history.in_memory import ChatMessageHistory
from memkit.memory.base import BaseMemory
from memkit.memory.buffers import (
    ConversationBufferMemory,
    ConversationBufferWindowMemory,
    ConversationTokenBufferMemory,
)
from memkit.memory.chat import BaseChatMemory
from memkit.memory.composition import CombinedMemory, ReadOnlySharedMemory, SimpleMemory
from memkit.memory.entities import ConversationEntityMemory
from memkit.memory.summaries import ConversationSummaryBufferMemory, ConversationSummaryMemory
from memkit.memory.vector import VectorStoreRetrieverMemory
from memkit.messages import (
    AIMessage,
    HumanMessage,
    SystemMessage,
    messages_from_dict,
    messages_to_dict,
)
from memkit.models.errors import ModelError, ModelUnavailableError, PromptTooLongError
from memkit.models.scripted import ScriptedModel
from memkit.prompts import ChatPromptTemplate, MessagesPlaceholder, PromptTemplate
from memkit.retrieval.documents import Document
from memkit.serializable import Serializable
from memkit.transcript import get_buffer_string

if TYPE_CHECKING:
    from memkit.history.database import HistoryError
    from memkit.history.sql import SQLChatMessageHistory
    from memkit.memory.hybrid import HybridMemory
    from memkit.models.load import load_model
    from memkit.models.local import LocalModel
    from memkit.models.openai import OpenAI
    from memkit.models.openai import OpenAI as ChatOpenAI
    from memkit.retrieval.embeddings import LocalEmbeddings, OpenAIEmbeddings
    from memkit.retrieval.vectorstore import InMemoryVectorStore, VectorStoreRetriever

# These need large packages, so each is imported when it is first used.
_LAZY = {
    "HistoryError": "history.database",
    "HybridMemory": "memory.hybrid",
    "InMemoryVectorStore": "retrieval.vectorstore",
    "LocalEmbeddings": "retrieval.embeddings",
    "LocalModel": "models.local",
    "OpenAI": "models.openai",
    "OpenAIEmbeddings": "retrieval.embeddings",
    "SQLChatMessageHistory": "history.sql",
    "VectorStoreRetriever": "retrieval.vectorstore",
    "load_model": "models.load",
}

__all__ = [
    "AIMessage",
    "BaseChatMemory",
    "BaseMemory",
    "ChatMessageHistory",
    "ChatOpenAI",
    "ChatPromptTemplate",
    "CombinedMemory",
    "ConversationBufferMemory",
    "ConversationBufferWindowMemory",
    "ConversationChain",
    "ConversationEntityMemory",
    "ConversationSummaryBufferMemory",
    "ConversationSummaryMemory",
    "ConversationTokenBufferMemory",
    "Document",
    "HistoryError",
    "HumanMessage",
    "HybridMemory",
    "InMemoryVectorStore",
    "LocalEmbeddings",
    "LocalModel",
    "MessagesPlaceholder",
    "ModelError",
    "ModelUnavailableError",
    "OpenAI",
    "OpenAIEmbeddings",
    "PromptTemplate",
    "PromptTooLongError",
    "ReadOnlySharedMemory",
    "SQLChatMessageHistory",
    "ScriptedModel",
    "Serializable",
    "SimpleMemory",
    "SystemMessage",
    "VectorStoreRetriever",
    "VectorStoreRetrieverMemory",
    "get_buffer_string",
    "load_model",
    "messages_from_dict",
    "messages_to_dict",
]


def __getattr__(name: str) -> object:
    real = "OpenAI" if name == "ChatOpenAI" else name
    if real not in _LAZY:
        raise AttributeError(f"module 'memkit' has no attribute {name!r}")
    return getattr(import_module(f"memkit.{_LAZY[real]}"), real)


def __dir__() -> list[str]:
    return list(__all__)
