"""ConversationKGMemory beside LangChain's, and the prompts that tutorials import."""

import pytest

import memkit as m
from memkit.memory.graph import KnowledgeTriple
from tests.memory.test_contract import open_history  # noqa: F401
from tests.memory.test_notes import hear

TRIPLES = [
    "(Sam, likes, tea)<|>(Sam, lives in, Leeds)",
    "NONE",
    "(Leeds, is in, England)<|>not a triple<|>(too, short)<|>(Sam, works in, Leeds)",
]


REPLIES = [*TRIPLES, "Sam, Leeds, Zed", "NONE", "Sam, Jo", "(Jo, is, six)"]


def behaves_as_langchains(memory, triple):
    """The memory of langchain-community 0.4.2 passes these checks, given the same replies.

    It is not in langchain-classic, and needs networkx, so the tests don't install it.
    """
    hear(memory, "One", "Two", "Three")
    loaded = memory.load_memory_variables({"input": "Who?"})["history"]
    lines = ["On Sam: Sam likes tea. Sam works in Leeds.", "On Leeds: Leeds is in England."]
    if memory.return_messages:
        assert [(one.type, one.content) for one in loaded] == [("system", line) for line in lines]
    else:
        assert loaded == "\n".join(lines)
    assert not memory.load_memory_variables({"input": "Who?"})["history"]
    assert memory.get_current_entities("Who?") == ["Sam", "Jo"]
    assert memory.get_knowledge_triplets("Jo is six") == [("Jo", "is", "six")]
    two_steps = ["Sam likes tea", "Sam works in Leeds", "Leeds is in England"]
    assert memory.kg.get_entity_knowledge("Sam", depth=2) == two_steps
    memory.kg.delete_triple(triple("Sam", "likes", "tea"))
    memory.kg.add_triple(triple("Jo", "is", "six"))
    left = [("Jo", "six", "is"), ("Leeds", "England", "is in"), ("Sam", "Leeds", "works in")]
    assert sorted(memory.kg.get_triples()) == left
    memory.clear()
    assert memory.kg.get_triples() == []


@pytest.mark.parametrize("return_messages", [False, True])
def test_it_does_what_langchains_does(return_messages):
    memory = m.ConversationKGMemory(llm=m.ScriptedModel(REPLIES), return_messages=return_messages)
    behaves_as_langchains(memory, KnowledgeTriple)


def test_it_takes_langchains_own_prompts():
    from langchain_classic.memory import prompt

    memory = m.ConversationKGMemory(
        llm=m.ScriptedModel(REPLIES),
        knowledge_extraction_prompt=prompt.KNOWLEDGE_TRIPLE_EXTRACTION_PROMPT,
        entity_extraction_prompt=prompt.ENTITY_EXTRACTION_PROMPT,
    )
    behaves_as_langchains(memory, KnowledgeTriple)
    history = "Human: Two\nAI: Understood!\nHuman: Three\nAI: Understood!"
    wanted = prompt.KNOWLEDGE_TRIPLE_EXTRACTION_PROMPT.format(history=history, input="Three")
    assert memory.llm.prompts[2] == wanted


def test_every_prompt_constant_of_langchains_has_one_here_that_takes_its_inputs():
    from langchain_classic.memory import prompt

    theirs = {name: one for name, one in vars(prompt).items() if hasattr(one, "input_variables")}
    assert len(theirs) == 5
    for name, template in theirs.items():
        values = {gap: f"<{gap}>" for gap in template.input_variables}
        assert f"<{'new_lines' if 'new_lines' in values else 'input'}>" in getattr(m, name).format(
            **values
        )


def test_triples_are_stored_with_the_history(open_history):  # noqa: F811
    memory = m.ConversationKGMemory(llm=m.ScriptedModel(TRIPLES), chat_memory=open_history())
    hear(memory, "Sam likes tea and lives in Leeds.")
    llm = m.ScriptedModel("NONE")
    for again in [
        m.ConversationKGMemory(llm=llm, chat_memory=open_history()),
        m.ConversationKGMemory.from_json(memory.to_json(), llm=llm),
    ]:
        loaded = again.load_memory_variables({"input": "who is sam"})
        assert loaded == {"history": "On Sam: Sam likes tea. Sam lives in Leeds."}


def test_triples_are_read_one_to_a_line_and_the_users_are_always_shown():
    llm = m.ScriptedModel(["(user, keeps, bees)\n(Sam, likes, tea)", "NONE"])
    memory = hear(m.ConversationKGMemory(llm=llm), "I keep bees, and Sam likes tea.")
    assert memory.kg.get_triples() == [("user", "bees", "keeps"), ("Sam", "tea", "likes")]
    assert memory.load_memory_variables({"input": "Hi"}) == {"history": "On user: user keeps bees."}


def test_the_entity_template_fits_the_entity_memory():
    memory = m.ConversationEntityMemory(llm=m.ScriptedModel(["Sam", "Sam rows.", "Sam"]))
    llm, prompt = m.ScriptedModel("Hi"), m.ENTITY_MEMORY_CONVERSATION_TEMPLATE
    chain = m.ConversationChain(llm=llm, memory=hear(memory, "Sam rows."), prompt=prompt)
    sent = chain.preview("Who is Sam?").prompt
    assert "{'Sam': 'Sam rows.'}" in sent
    assert sent.endswith("AI: Understood!\nHuman: Who is Sam?\nAI:")
