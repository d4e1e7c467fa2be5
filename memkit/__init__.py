"""Conversation memory for LLM applications, small enough to read.

>>> from memkit import ConversationChain, ScriptedModel
>>> chain = ConversationChain(llm=ScriptedModel("Hello!"))  # a stand-in model
>>> chain.invoke(input="Hi!")
{'input': 'Hi!', 'history': '', 'response': 'Hello!'}
"""
