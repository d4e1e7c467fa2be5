"""What the memories that take notes ask their model.

Every model gets these prompts. The local writer's adapter was trained on them, so after a change
of wording, train it again: `training/README.md` says how.
"""

from memkit.prompts import ChatPromptTemplate, PromptTemplate


def _asking(job: str, material: str) -> ChatPromptTemplate:
    return ChatPromptTemplate([("system", job), ("human", material)])


SUMMARY_PROMPT = _asking(
    "Copy the summary. Then add a short line for each new fact or request.",
    "Summary:\n{summary}\n\nNew lines:\n{new_lines}",
)

ENTITY_EXTRACTION_PROMPT = _asking(
    "List the names that the message is about, with commas between them, or write NONE.",
    "{history}\nMessage: {input}",
)

ENTITY_SUMMARIZATION_PROMPT = _asking(
    "Copy the note. Then add a sentence for any new fact about the name.",
    "Note on {entity}: {summary}\nMessage: {input}",
)

FACT_PROMPT = _asking(
    "For each lasting fact in the message, copy the nearest known fact and write KEEP, or CLOSE if "
    'the message makes it untrue. Under that, write ADD and the new fact, calling the user "the '
    'user". If there is no fact, write NONE.',
    "Known facts:\n{facts}\nMessage: {input}",
)

KNOWLEDGE_TRIPLE_EXTRACTION_PROMPT = _asking(
    "Write each fact in the message as (subject, relation, object), one to a line, or write NONE. "
    'Call the user "user".',
    "{history}\nMessage: {input}",
)

ENTITY_MEMORY_CONVERSATION_TEMPLATE = PromptTemplate.from_template(
    "An AI assistant is talking with a human. It answers briefly, uses its notes on the people, "
    "places and things that are named, and says so when it doesn't know.\n\n"
    "Notes:\n{entities}\n\nConversation:\n{history}\nHuman: {input}\nAI:"
)
"""A text prompt for a chain whose memory is a `ConversationEntityMemory`."""
