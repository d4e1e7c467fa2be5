"""Conversation memory for LLM applications, small enough to read.

>>> from memkit import ConversationChain, ScriptedModel
>>> chain = ConversationChain(llm=ScriptedModel("Hello!"))  # a stand-in model
>>> chain.invoke(input="Hi!")
{'input': 'Hi!', 'history': '', 'response': 'Hello!'}
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from memkit.chain import ConversationChain, LLMChain
from memkit.context import Context
from memkit.history.in_memory import ChatMessageHistory
from memkit.interop.tutorials import (
    AIMessagePromptTemplate,
    HumanMessagePromptTemplate,
    SystemMessagePromptTemplate,
)
from memkit.memory.base import BaseMemory
from memkit.memory.buffers import (
    ConversationBufferWindowMemory,
    ConversationTokenBufferMemory,
)
from memkit.memory.chat import BaseChatMemory, ConversationBufferMemory
from memkit.memory.composition import CombinedMemory, ReadOnlySharedMemory, SimpleMemory
from memkit.memory.entities import ConversationEntityMemory
from memkit.memory.knowledge import ConversationKGMemory
from memkit.memory.prompts import (
    ENTITY_EXTRACTION_PROMPT,
    ENTITY_MEMORY_CONVERSATION_TEMPLATE,
    ENTITY_SUMMARIZATION_PROMPT,
    KNOWLEDGE_TRIPLE_EXTRACTION_PROMPT,
    SUMMARY_PROMPT,
)
from memkit.memory.summaries import ConversationSummaryBufferMemory, ConversationSummaryMemory
from memkit.memory.vector import VectorStoreRetrieverMemory
from memkit.messages import (
    AIMessage,
    HumanMessage,
    SystemMessage,
    ToolCall,
    ToolMessage,
    get_buffer_string,
    messages_from_dict,
    messages_to_dict,
    to_openai,
)
from memkit.models.errors import ModelError, ModelUnavailableError, PromptTooLongError
from memkit.models.scripted import ScriptedModel
from memkit.models.totals import get_openai_callback
from memkit.prompts import ChatPromptTemplate, MessagesPlaceholder, PromptTemplate
from memkit.retrieval.documents import Document
from memkit.serializable import Serializable

if TYPE_CHECKING:
    from memkit.history.database import HistoryError
    from memkit.history.sql import SQLChatMessageHistory
    from memkit.interop.importing import import_chats
    from memkit.memory.fact_list import Fact
    from memkit.memory.facts import FactMemory
    from memkit.memory.hybrid import HybridMemory
    from memkit.models.load import load_model
    from memkit.models.local import LocalModel
    from memkit.models.openai import OpenAI
    from memkit.models.openai import OpenAI as ChatOpenAI
    from memkit.retrieval.embeddings import LocalEmbeddings, OpenAIEmbeddings
    from memkit.retrieval.retriever import VectorStoreRetriever
    from memkit.retrieval.vectorstore import InMemoryVectorStore

# These need large packages, so each is imported when it is first used.
_LAZY = {
    "ChatOpenAI": "memkit.models.openai:OpenAI",
    "Fact": "memkit.memory.fact_list:Fact",
    "FactMemory": "memkit.memory.facts:FactMemory",
    "HistoryError": "memkit.history.database:HistoryError",
    "HybridMemory": "memkit.memory.hybrid:HybridMemory",
    "InMemoryVectorStore": "memkit.retrieval.vectorstore:InMemoryVectorStore",
    "LocalEmbeddings": "memkit.retrieval.embeddings:LocalEmbeddings",
    "LocalModel": "memkit.models.local:LocalModel",
    "OpenAI": "memkit.models.openai:OpenAI",
    "OpenAIEmbeddings": "memkit.retrieval.embeddings:OpenAIEmbeddings",
    "SQLChatMessageHistory": "memkit.history.sql:SQLChatMessageHistory",
    "VectorStoreRetriever": "memkit.retrieval.retriever:VectorStoreRetriever",
    "import_chats": "memkit.interop.importing:import_chats",
    "load_model": "memkit.models.load:load_model",
}

__all__ = [
    "ENTITY_EXTRACTION_PROMPT",
    "ENTITY_MEMORY_CONVERSATION_TEMPLATE",
    "ENTITY_SUMMARIZATION_PROMPT",
    "KNOWLEDGE_TRIPLE_EXTRACTION_PROMPT",
    "SUMMARY_PROMPT",
    "AIMessage",
    "AIMessagePromptTemplate",
    "BaseChatMemory",
    "BaseMemory",
    "ChatMessageHistory",
    "ChatOpenAI",
    "ChatPromptTemplate",
    "CombinedMemory",
    "Context",
    "ConversationBufferMemory",
    "ConversationBufferWindowMemory",
    "ConversationChain",
    "ConversationEntityMemory",
    "ConversationKGMemory",
    "ConversationSummaryBufferMemory",
    "ConversationSummaryMemory",
    "ConversationTokenBufferMemory",
    "Document",
    "Fact",
    "FactMemory",
    "HistoryError",
    "HumanMessage",
    "HumanMessagePromptTemplate",
    "HybridMemory",
    "InMemoryVectorStore",
    "LLMChain",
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
    "SystemMessagePromptTemplate",
    "ToolCall",
    "ToolMessage",
    "VectorStoreRetriever",
    "VectorStoreRetrieverMemory",
    "get_buffer_string",
    "get_openai_callback",
    "import_chats",
    "load_model",
    "messages_from_dict",
    "messages_to_dict",
    "to_openai",
]


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'memkit' has no attribute {name!r}")
    return resolve_name(_LAZY[name])


def __dir__() -> list[str]:
    return list(__all__)
