"""memkit beside langchain-classic: the same results, and LangChain's parts inside ours."""

import asyncio
import random
import zlib

import langchain_classic.memory as theirs
import pytest
from langchain_classic.chains import ConversationChain as TheirChain
from langchain_core import messages as their_messages
from langchain_core import prompts as their_prompts
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.language_models import LLM, FakeListChatModel, FakeListLLM
from langchain_core.load import dumpd
from langchain_core.vectorstores import InMemoryVectorStore as TheirStore

import memkit as m
from tests.memory.kinds import Async, Sync

pytestmark = pytest.mark.filterwarnings("ignore:.*deprecated", "ignore:When using Combined")
WORDS = ["Sam", "Ana", "Leeds", "dog", "café", "42", "{braces}", "a:b", "猫", "two\nlines", "AI"]


def answer(prompt):
    """A stand-in whose reply depends on every character of its prompt."""
    if prompt.startswith("FIND"):
        said = prompt.partition("|")[2].split()
        return ", ".join(name for name in WORDS[:3] if name in said) or "NONE"
    return f"reply {zlib.crc32(prompt.encode())} here"


class TheirModel(LLM):
    prompts: list[str]

    @property
    def _llm_type(self):
        return "stand-in"

    def _call(self, prompt, stop=None, run_manager=None, **settings):
        self.prompts.append(prompt)
        return answer(prompt)

    def get_num_tokens(self, text):
        return len(text.split())


def make_memory(kind, lib, llm, rng):
    template = (m if lib is m else their_prompts).PromptTemplate.from_template
    store = (m.InMemoryVectorStore if lib is m else TheirStore)(DeterministicFakeEmbedding(size=16))
    names = rng.choice([{}, {"human_prefix": "Customer", "ai_prefix": "Shop"}])
    fold = {"llm": llm, "prompt": template("FOLD {summary} | {new_lines}"), **names}
    limit = 7 * 2 * rng.randint(0, 4)  # whole turns, as memkit never keeps half of one
    k = rng.randint(1, 4)
    return {
        "buffer": lambda: lib.ConversationBufferMemory(memory_key="past", **names),
        "window": lambda: lib.ConversationBufferWindowMemory(k=k - 1, **names),
        "token": lambda: lib.ConversationTokenBufferMemory(llm=llm, max_token_limit=limit, **names),
        "summary": lambda: lib.ConversationSummaryMemory(**fold),
        "summary_buffer": lambda: lib.ConversationSummaryBufferMemory(
            max_token_limit=limit, **fold
        ),
        "entity": lambda: lib.ConversationEntityMemory(
            llm=llm,
            k=k,
            entity_extraction_prompt=template("FIND {history} | {input}"),
            entity_summarization_prompt=template("NOTE {entity} {summary} {history} {input}"),
            **names,
        ),
        "vector": lambda: lib.VectorStoreRetrieverMemory(
            retriever=store.as_retriever(search_kwargs={"k": k})
        ),
        "simple": lambda: lib.SimpleMemory(memories={"shop": "Paws"}),
        "read_only": lambda: lib.ReadOnlySharedMemory(memory=lib.ConversationBufferMemory()),
        "combined": lambda: lib.CombinedMemory(
            memories=[
                lib.ConversationBufferWindowMemory(k=k, memory_key="recent", input_key="input"),
                lib.ConversationSummaryMemory(input_key="input", **fold),
            ]
        ),
    }[kind]()


def converse(kind, lib, seed):
    rng = random.Random(seed)
    llm = m.ScriptedModel(answer) if lib is m else TheirModel(prompts=[])
    memory = make_memory(kind, lib, llm, rng)
    text = "".join(f"{{{name}}}\n" for name in memory.memory_variables) + "Human: {input}\nAI:"
    prompt = (m if lib is m else their_prompts).PromptTemplate.from_template(text)
    chain = (m.ConversationChain if lib is m else TheirChain)(llm=llm, memory=memory, prompt=prompt)
    results = []
    for _ in range(10):
        size = 9 if kind in ("token", "summary_buffer") else rng.randint(1, 12)
        pool = [word for word in WORDS if size != 9 or "\n" not in word]
        results.append(chain.invoke(" ".join(rng.choices(pool, k=size))))
    prompts = list(llm.prompts)
    if hasattr(memory, "return_messages"):
        memory.return_messages = True
        loaded = memory.load_memory_variables({"input": "Sam"})[memory.memory_variables[-1]]
        results.append([(message.type, message.content) for message in loaded])
    return results, prompts


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    "kind",
    "buffer window token summary summary_buffer entity vector simple read_only combined".split(),  # noqa: SIM905
)
def test_results_and_prompts_equal_langchains(kind, seed):
    assert converse(kind, m, seed) == converse(kind, theirs, seed)


@pytest.mark.parametrize("use", [Sync(), Async()], ids=["sync", "async"])
def test_a_langchain_retriever_works_in_place_of_ours(use):
    retriever = TheirStore(DeterministicFakeEmbedding(size=16)).as_retriever()
    memory = m.VectorStoreRetrieverMemory(retriever=retriever, delete_on_clear=True)
    use.turns(memory, [1, 2])
    assert use.recalled(memory) == {1, 2}
    use.clear(memory)
    assert retriever.vectorstore.store == {}


@pytest.mark.filterwarnings("ignore:.*tokenizer")
def test_a_langchain_chat_model_streams_and_summarises():
    llm = FakeListChatModel(responses=["Hello", "A summary"])
    chain = m.ConversationChain(llm=llm, memory=m.ConversationSummaryMemory(llm=llm))
    assert list(chain.stream("Hi")) == list("Hello")
    assert asyncio.run(chain.ainvoke("Again"))["history"] == "A summary"


def test_a_langchain_text_model_gets_text_and_is_cut_at_an_invented_turn():
    chain = m.ConversationChain(llm=FakeListLLM(responses=["Hi\nHuman: invented"]))
    assert chain.predict(input="Hello") == "Hi"
    assert chain.last_turn.prompt.endswith("Human: Hello\nAI:")


@pytest.mark.parametrize("return_messages", [False, True])
def test_langchain_templates_take_either_form_of_history(return_messages):
    chat = their_prompts.ChatPromptTemplate([("placeholder", "{history}"), ("human", "{input}")])
    text = their_prompts.PromptTemplate.from_template("{history}\nHuman: {input}")
    for prompt in chat, text:
        memory = m.ConversationBufferMemory(return_messages=return_messages)
        chain = m.ConversationChain(llm=m.ScriptedModel("b"), memory=memory, prompt=prompt)
        chain.batch(["{a}", "c"])
        assert chain.last_turn.prompt_text == "Human: {a}\nAI: b\nHuman: c"


def test_a_langchain_template_is_passed_again_after_json():
    prompt = their_prompts.PromptTemplate.from_template("{summary}{new_lines}")
    llm = m.ScriptedModel("x")
    saved = m.ConversationSummaryMemory(llm=llm, prompt=prompt).to_json()
    with pytest.raises(ValueError, match="Pass prompt= again"):
        m.BaseMemory.from_json(saved, llm=llm)
    assert m.BaseMemory.from_json(saved, llm=llm, prompt=prompt).prompt is prompt


def test_a_langchain_entity_store_is_used():
    store = theirs.InMemoryEntityStore()
    memory = m.ConversationEntityMemory(llm=m.ScriptedModel(["Sam", "a vet"]), entity_store=store)
    Sync().turns(memory, [1])
    assert store.store == {"Sam": "a vet"}


def test_saved_messages_go_both_ways():
    ours = [m.SystemMessage("s"), m.HumanMessage("h"), m.AIMessage("a")]
    converted = their_messages.messages_from_dict(m.messages_to_dict(ours))
    for saved in [
        their_messages.messages_to_dict(converted),
        their_messages.convert_to_openai_messages(converted),
        [message.model_dump() for message in converted],
        dumpd(converted),
    ]:
        assert m.messages_from_dict(saved) == ours
