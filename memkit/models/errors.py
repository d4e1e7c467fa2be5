"""What can go wrong with a model. Each message names the cause and the fix."""


class ModelError(RuntimeError):
    """A model could not give a reply."""


class ModelUnavailableError(ModelError):
    """A model can't be reached: its files are missing, or its server does not answer."""


class PromptTooLongError(ModelError, ValueError):
    """A prompt holds more tokens than the model can read at once."""


SHORTEN_THE_PROMPT = (
    "If the conversation has grown too long, use a memory that stays bounded: "
    "ConversationBufferWindowMemory, ConversationTokenBufferMemory or "
    "ConversationSummaryBufferMemory. If one message is too long, shorten it."
)
