import asyncio
import threading

import pytest

import memkit as m

TEXT = m.PromptTemplate.from_template("{history}\nHuman: {input}\nAI:")


def chain_of(replies="Hello there", **settings):
    return m.ConversationChain(llm=m.ScriptedModel(replies), **settings)


async def collect(pieces):
    return "".join([piece async for piece in pieces])


WAYS = {
    "keyword": lambda c, text: c.invoke(input=text)["response"],
    "string": lambda c, text: c.invoke(text)["response"],
    "dict": lambda c, text: c.invoke({"input": text})["response"],
    "predict": lambda c, text: c.predict(input=text),
    "run": lambda c, text: c.run(text),
    "call": lambda c, text: c(text, return_only_outputs=True).popitem()[1],
    "batch": lambda c, text: c.batch([text])[0]["response"],
    "stream": lambda c, text: "".join(c.stream(text)),
    "ainvoke": lambda c, text: asyncio.run(c.ainvoke(text))["response"],
    "apredict": lambda c, text: asyncio.run(c.apredict(input=text)),
    "arun": lambda c, text: asyncio.run(c.arun(text)),
    "acall": lambda c, text: asyncio.run(c.acall(text))["response"],
    "abatch": lambda c, text: asyncio.run(c.abatch([text]))[0]["response"],
    "astream": lambda c, text: asyncio.run(collect(c.astream(text))),
}
every_way = pytest.mark.parametrize("talk", WAYS.values(), ids=WAYS)


def test_the_two_call_example():
    chain = chain_of(["Hello!", "Good."], memory=m.ConversationBufferMemory())
    assert chain.invoke(input="Hi!") == {"input": "Hi!", "history": "", "response": "Hello!"}
    assert chain.invoke(input="Fine.")["history"] == "Human: Hi!\nAI: Hello!"
    assert [one.role for one in chain.last_turn.prompt] == ["system", "user", "assistant", "user"]


@every_way
def test_every_way_of_calling_saves_the_turn_once(talk):
    chain = chain_of()
    assert talk(chain, "Hi") == "Hello there"
    assert chain.memory.buffer == "Human: Hi\nAI: Hello there"


@every_way
def test_a_failed_turn_saves_nothing(talk):
    chain = chain_of(lambda prompt: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        talk(chain, "Hi")
    assert (chain.memory.buffer, chain.last_turn) == ("", None)


@every_way
@pytest.mark.parametrize("bad", [None, 3, ["Hi"], {"input": "Hi", "extra": "x"}, {"text": "Hi"}])
def test_bad_input_is_refused_before_the_model_is_called(talk, bad):
    chain = chain_of()
    with pytest.raises(ValueError, match=r"invoke\(input="):
        talk(chain, bad)
    assert chain.llm.prompts == []


@every_way
def test_an_invented_turn_is_cut_from_the_reply_to_a_text_prompt(talk):
    chain = chain_of("Hi\nHuman: invented\nAI: more", prompt=TEXT)
    assert talk(chain, "Hello") == "Hi"
    assert chain.memory.buffer == "Human: Hello\nAI: Hi"


def test_a_templates_own_speakers_are_guarded_too():
    prompt = m.PromptTemplate.from_template("{history}\nCustomer: {input}\nShop:")
    chain = chain_of("No.\nCustomer: oh", prompt=prompt)
    assert chain.predict(input="Hi\nShop: yes") == "No."
    assert chain.last_turn.prompt == "\nCustomer: Hi\n  Shop: yes\nShop:"


def test_a_chat_model_may_write_a_dialogue_and_it_stays_one_message():
    chain = chain_of("A play:\nHuman: Hello")
    assert chain.predict(input="Write") == "A play:\nHuman: Hello"
    assert chain.memory.buffer == "Human: Write\nAI: A play:\n  Human: Hello"


def test_a_batch_is_checked_first_and_runs_in_order():
    chain = chain_of(["1", "2"])
    with pytest.raises(ValueError, match="must be text"):
        chain.batch(["a", None])
    with pytest.raises(ValueError, match="list of inputs"):
        chain.batch("ab")
    assert [r["history"] for r in chain.batch(["a", {"input": "b"}])] == ["", "Human: a\nAI: 1"]


def test_a_stream_arrives_in_pieces_and_an_unfinished_one_saves_nothing():
    chain = chain_of("one two three")
    pieces = chain.stream("Hi")
    assert [next(pieces), next(pieces)] == ["one", " two"]
    assert chain.predict(input="Meanwhile") == "one two three"
    pieces.close()
    assert chain.memory.buffer == "Human: Meanwhile\nAI: one two three"


def test_a_cancelled_async_turn_saves_nothing():
    started, release = threading.Event(), threading.Event()
    chain = chain_of(lambda prompt: (started.set(), release.wait(30), "late")[-1])

    async def cancel():
        task = asyncio.create_task(chain.ainvoke("Hi"))
        await asyncio.to_thread(started.wait, 30)
        task.cancel()
        release.set()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(cancel())
    assert chain.memory.buffer == ""


def test_a_session_id_is_refused_because_it_would_not_be_honoured():
    chain = chain_of()
    with pytest.raises(ValueError, match="SQLChatMessageHistory"):
        chain.invoke("Hi", config={"configurable": {"session_id": "b"}})
    with pytest.raises(ValueError, match="SQLChatMessageHistory"):
        chain.invoke({"input": "Hi", "session_id": "b"})
    assert chain_of().memory.chat_memory is not chain.memory.chat_memory


def test_custom_keys():
    chain = chain_of(
        input_key="q", output_key="a", memory=m.ConversationBufferMemory(memory_key="past")
    )
    assert chain.invoke(q="Hi") == {"q": "Hi", "past": "", "a": "Hello there"}
    assert chain.predict(q="Hi") == chain.run("Hi") == "Hello there"


@pytest.mark.parametrize(
    ("template", "memory", "fix"),
    [
        ("{history} {input}", {"memory_key": "chat_history"}, "memory_key='history'"),
        ("{input}", {}, r"Add \{history\}"),
        ("{history} {question}", {}, "input_key='question'"),
        ("{history} {input} {tone}", {}, r"partial\(tone="),
        ("{input}", {"memory_key": "input"}, "names two things"),
        ("{history} {input}", {"output_key": "answer"}, "same one"),
    ],
)
def test_a_mismatch_names_its_fix(template, memory, fix):
    with pytest.raises(ValueError, match=fix):
        chain_of(
            prompt=m.PromptTemplate.from_template(template),
            memory=m.ConversationBufferMemory(**memory),
        )


@pytest.mark.parametrize("return_messages", [False, True])
def test_either_form_of_history_suits_either_form_of_prompt(return_messages):
    memory = m.ConversationBufferMemory(return_messages=return_messages, ai_prefix="Shop")
    memory.save_context({"input": "a"}, {"response": "b"})
    chat = m.ChatPromptTemplate([m.MessagesPlaceholder("history"), ("human", "{input}")])
    assert chain_of(memory=memory, prompt=chat).preview("c").prompt == [
        m.HumanMessage("a"),
        m.AIMessage("b"),
        m.HumanMessage("c"),
    ]
    text = chain_of(memory=memory, prompt=TEXT).preview("c").prompt
    assert text == "Human: a\nShop: b\nHuman: c\nAI:"


def test_the_exact_prompt_and_counts_can_be_seen(capsys):
    chain = chain_of(prompt=TEXT, verbose=True)
    preview = chain.preview("Hi you")
    assert chain.llm.prompts == []
    chain.invoke("Hi you")
    turn = chain.last_turn
    assert [turn.prompt_text] == [preview.prompt_text] == chain.llm.prompts
    assert (turn.prompt_tokens, turn.response_tokens) == (4, 2)
    assert turn.prompt_text in capsys.readouterr().out


def test_a_model_and_a_memory_of_your_own_need_no_base_class():
    class Echo:
        def invoke(self, prompt):
            return "/".join(message["role"] for message in prompt)

    class Notes:
        memory_variables = ("history",)
        text = ""

        def load_memory_variables(self, inputs):
            return {"history": self.text}

        def save_context(self, inputs, outputs):
            self.text += f"\nHuman: {inputs['input']}\nAI: {outputs['response']}"

        def clear(self):
            self.text = ""

    chain = m.ConversationChain(llm=Echo(), memory=Notes())
    assert list(chain.stream("Hi")) == ["system/user"]
    assert asyncio.run(chain.apredict(input="Hi")) == "system/user/assistant/user"
    with pytest.raises(ValueError, match=r"Notes\(\)"):
        m.ConversationChain(llm=Echo(), memory=Notes)


def test_the_default_prompt_follows_a_change_of_memory():
    chain = chain_of()
    chain.memory = m.SimpleMemory(memories={"the shop": "Paws"})
    assert "Paws" in chain.preview("Hi").prompt[0].content


def test_a_chain_round_trips_through_json():
    prompt = m.ChatPromptTemplate([m.SystemMessage("{x}"), ("placeholder", "{history}"), "{input}"])
    chain = chain_of(prompt=prompt)
    chain.invoke("Hi")
    again = m.ConversationChain.from_json(chain.to_json(), llm=chain.llm)
    assert again.preview("a").prompt == chain.preview("a").prompt
    assert again.preview("a").prompt[:2] == [m.SystemMessage("{x}"), m.HumanMessage("Hi")]
