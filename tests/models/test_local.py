import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest

import pytest

from memkit import AIMessage, ConversationSummaryMemory, HumanMessage, LocalModel, SystemMessage
from memkit.messages import ToolCall, ToolMessage
from memkit.models import local
from memkit.models.base import Usage
from memkit.models.errors import PromptTooLongError
from memkit.models.neural_network import Network
from memkit.models.runtime import shared

pytestmark = pytest.mark.model

COUNTING, DAYS = "1, 2, 3, 4, 5,", "Monday, Tuesday, Wednesday,"


@pytest.fixture
def llm():
    return LocalModel("135m", max_new_tokens=6)


@pytest.fixture
def reads(llm, monkeypatch):
    """How many tokens the network reads at each step, guesses aside, from an empty cache."""
    network, counts = shared(Network, llm._folder), []
    network.forget()
    read = network.read

    def counted(cache, tokens, scored):
        counts.append(len(tokens) - (scored - 1))
        return read(cache, tokens, scored)

    monkeypatch.setattr(network, "read", counted)
    return counts


def test_text_is_completed_with_no_leading_space(llm, capfd):
    reply = llm.invoke(COUNTING)
    assert reply.startswith("6, 7")
    assert (reply.usage.prompt_tokens, reply.usage.reply_tokens) == (
        llm.get_num_tokens(COUNTING),
        6,
    )
    assert capfd.readouterr() == ("", "")


def test_a_chat_is_laid_out_as_the_model_was_trained(llm):
    assert llm.render([SystemMessage("Be brief."), HumanMessage("Hi!")]) == (
        "<|im_start|>system\nBe brief.<|im_end|>\n"
        "<|im_start|>user\nHi!<|im_end|>\n<|im_start|>assistant\n"
    )
    assert "named SmolLM" in llm.render([HumanMessage("Hi!")])


def test_a_last_message_from_the_ai_is_continued(llm):
    chat = [HumanMessage("Count to ten."), AIMessage(COUNTING)]
    assert llm.render(chat).endswith(f"<|im_start|>assistant\n{COUNTING}")
    assert llm.invoke(chat).startswith("6")


def test_typed_markers_are_never_control_tokens(llm):
    control = llm._tokenizer.control
    typed = "".join(control)
    markers = [token for token in llm._encode([HumanMessage(typed)]) if token in control.values()]
    assert markers == [1, 2, 1, 2, 1]
    assert not set(llm._encode(typed)) & set(control.values())
    assert "".join(llm.tokenize(typed)) == typed


def test_characters_of_several_tokens_are_streamed_whole(llm, monkeypatch):
    tokens = llm._tokenizer.encode(" 猫 é 🦜🦜")
    assert len(tokens) > len("猫é🦜🦜")
    monkeypatch.setattr(llm, "_predict", lambda *_: iter(tokens[:-1]))  # cut inside the last
    assert "".join(llm.stream("Hi")) == "猫 é 🦜"


def test_a_reply_may_hold_the_replacement_character(llm, monkeypatch):
    tokens = llm._tokenizer.encode("a \N{REPLACEMENT CHARACTER} b")
    monkeypatch.setattr(llm, "_predict", lambda *_: iter(tokens))
    assert llm.invoke("Hi") == "a \N{REPLACEMENT CHARACTER} b"


def test_half_an_emoji_in_a_prompt_does_no_harm(llm):
    assert llm.get_num_tokens("Hi \ud83d") == llm.get_num_tokens("Hi ?")


def test_a_later_turn_reads_only_what_is_new_even_in_another_object(llm, reads):
    chat = [HumanMessage("Name a colour.")]
    chat += [AIMessage(llm.invoke(chat)), HumanMessage("Another.")]
    first = reads[0]
    reads.clear()
    LocalModel("135m", max_new_tokens=1).invoke(chat)
    assert reads[0] <= llm.count_prompt_tokens(chat) - first


def test_cached_tokens_are_those_that_were_not_read(llm, reads):
    assert llm.invoke(DAYS).startswith("Thursday,")
    reads.clear()
    usage = llm.invoke(f"{DAYS} Thursday, and so on").usage
    known = llm.get_num_tokens(f"{DAYS} Thursday,")  # the reply's tokens are kept too
    assert usage.cached_tokens == usage.prompt_tokens - reads[0] == known
    llm.clear_cache()
    assert llm.invoke(DAYS).usage.cached_tokens == 0


@pytest.mark.parametrize("size", ["135m", "360m"])
def test_drafting_never_changes_a_reply(size, monkeypatch):
    llm, prompt = LocalModel(size, max_new_tokens=10), "a b c d e f g h\na b c d e f g h\na b"

    def written():
        llm.clear_cache()
        return list(llm._predict(tokens, Usage()))

    tokens = llm._encode(prompt)
    drafted = written()
    whole = tokens + drafted
    for guess in [
        lambda text: [],
        lambda text: whole[len(text) :] + [9] * 5,  # right, and past the limit
        lambda text: [*whole[len(text) :][:2], 9, 9],  # right, and then wrong
    ]:
        monkeypatch.setattr(local, "draft", guess)
        assert written() == drafted


def test_copying_takes_fewer_steps_than_tokens(llm, reads):
    usage = llm.invoke("a b c d e f g h\na b c d e f g h\na b").usage
    assert len(reads) < usage.reply_tokens == 6


def test_the_published_and_the_adapted_models_share_weights_but_no_cache():
    models = [LocalModel(size, max_new_tokens=1) for size in ("published", "360m", "writer")]
    models[0].clear_cache()
    assert len({llm._folder for llm in models}) == 1
    known = models[0].get_num_tokens(DAYS) - 1
    assert [llm.invoke(DAYS).usage.cached_tokens for llm in models * 2] == [0] * 3 + [known] * 3


@pytest.mark.parametrize("size", ["135m", "360m", "published"])
def test_notes_are_written_by_the_writer_with_room_and_no_chance(size):
    writer = LocalModel(size, max_new_tokens=5, temperature=1).writer
    assert repr(writer) == "LocalModel('writer', max_new_tokens=1024)"


def test_tool_calls_and_results_are_shown_in_the_roles_that_the_model_knows(llm):
    calls = [ToolCall("stock", {"item": "chair"}, "a"), ToolCall("price", {}, "b")]
    chat = [
        HumanMessage("Hi!"),
        AIMessage("", calls),
        ToolMessage("9", "b"),
        ToolMessage("47", "a"),
    ]
    assert llm.render(chat).endswith(
        'assistant\nI will call stock({"item": "chair"}). I will call price({}).<|im_end|>\n'
        "<|im_start|>user\nResult of price:\n9\n\nResult of stock:\n47<|im_end|>\n"
        "<|im_start|>assistant\n"
    )
    with pytest.raises(NotImplementedError, match="ToolMessage"):
        llm.bind_tools([print])


def test_a_prompts_scores_are_identical_whatever_ran_before(llm):
    network = shared(Network, llm._folder)
    tokens = llm._encode("Human: I have just adopted a dog.\nAI: How nice for you both.")

    def scores(length, written=0):
        """Score the first `length` tokens, then go on as if the next ones were the reply."""
        with network.cache_for(tokens[:length]) as cache:
            found = network.read(cache, tokens[len(cache.tokens) : length])
            for token in tokens[length : length + written]:
                network.read(cache, [token])
        return found.tolist()

    network.forget()
    fresh = scores(14)
    for earlier in [(8, 5), (1, 3), (13, 0), (14, 2), (16, 0)]:
        network.forget()
        scores(*earlier)
        assert scores(14) == fresh
    network.forget()
    with pytest.raises(KeyboardInterrupt), network.cache_for(tokens[:8]) as cache:
        for new in (tokens[:8], tokens[8:9], tokens[9:10]):
            network.read(cache, new)
        assert scores(14) == fresh  # while another reply is being written
        network.forget()
        raise KeyboardInterrupt
    assert scores(14) == fresh
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(scores, [8, 14, 12, 14], [4, 1, 1, 0]))[1::2] == [fresh, fresh]


def test_a_prompt_of_one_token_more_than_a_block_has_the_same_scores_read_whole(llm):
    network, tokens = shared(Network, llm._folder), llm._encode(DAYS * 30)[:129]
    with network.cache_for([]) as whole, network.cache_for([]) as cut:
        network.read(cut, tokens[:100])
        assert network.read(whole, tokens).tolist() == network.read(cut, tokens[100:]).tolist()


def test_abandoned_interleaved_and_threaded_replies_leave_each_other_alone(llm):
    prompts = [COUNTING, DAYS, COUNTING]
    alone = [llm.invoke(prompt) for prompt in prompts]
    abandoned = llm.stream(COUNTING)
    begun = next(abandoned)
    steps = list(zip_longest(*map(llm.stream, prompts), fillvalue=""))
    assert ["".join(pieces) for pieces in zip(*steps, strict=True)] == alone
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(llm.invoke, prompts)) == alone
    assert begun + "".join(abandoned) == alone[0]


def test_an_interrupted_reply_leaves_the_model_working(llm):
    whole = llm.invoke(DAYS)
    stream = llm.stream(DAYS)
    next(stream)
    with pytest.raises(KeyboardInterrupt):
        stream.throw(KeyboardInterrupt)
    assert llm.invoke(DAYS) == whole


def test_a_prompt_past_the_context_is_refused_before_any_work(llm, reads):
    with pytest.raises(PromptTooLongError, match=r"8,192.*ConversationTokenBufferMemory"):
        llm.invoke(" word" * llm.context_size)
    assert reads == []


def test_a_reply_ends_where_the_context_does(llm):
    llm.context_size = llm.get_num_tokens(COUNTING) + 3  # one place is for a token read twice
    assert llm.invoke(COUNTING).usage.reply_tokens == 2


def test_temperature_brings_variety():
    llm = LocalModel("135m", max_new_tokens=3, temperature=2)
    assert len({llm.invoke("A word:") for _ in range(4)}) > 1


def test_copies_work(llm):
    memory = copy.deepcopy(ConversationSummaryMemory(llm=llm))
    assert memory.llm.invoke(DAYS) == pickle.loads(pickle.dumps(llm)).invoke(DAYS)


def test_bad_input_is_explained(llm):
    with pytest.raises(ValueError, match="empty"):
        llm.invoke("")
    with pytest.raises(ValueError, match="max_new_tokens must be"):
        LocalModel(max_new_tokens="9")
