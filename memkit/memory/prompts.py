"""What the summary and entity memories ask their model."""

from memkit.prompts import PromptTemplate

SUMMARY_PROMPT = PromptTemplate.from_template(
    "Notes so far: {summary}\n\nNew part of the conversation:\n{new_lines}\n\n"
    "The notes again, with every name, number and fact from the new part added:"
)

ENTITY_EXTRACTION_PROMPT = PromptTemplate.from_template(
    "List the names of people, pets, places and organisations in the last message, "
    "separated by commas, or NONE.\n\nEarlier:\n{history}\n\nMessage: {input}\nNames:"
)

ENTITY_SUMMARY_PROMPT = PromptTemplate.from_template(
    "Conversation:\n{history}\n\nKnown about {entity}: {summary}\nLatest message: {input}\n\n"
    "All that is now known about {entity}, in one sentence:"
)
