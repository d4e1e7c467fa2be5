"""Our graph and tokenizer against the reference. It needs torch and transformers installed."""

import numpy as np
import pytest

from memkit import AIMessage, HumanMessage, LocalModel
from memkit.models.files import MODELS
from memkit.models.neural_network import Network
from memkit.models.runtime import shared

pytestmark = [pytest.mark.optin, pytest.mark.model]

TALK = [
    ("What is my name?", "Hi! My name is Priya."),
    ("What is my cat called?", "My cat is called Miso."),
    ("Where do I live?", "I live in Lisbon."),
    ("What is my job?", "I work as a nurse."),
    ("What am I allergic to?", "I am allergic to peanuts."),
    ("What is my favourite colour?", "My favourite colour is teal."),
    ("How old am I?", "I am 34 years old."),
    ("What is my sister's name?", "My sister's name is Ingrid."),
    ("Which instrument am I learning?", "I am learning the cello."),
    ("What is my order number?", "My order number is 7731."),
    ("Where am I flying to?", "I am flying to Nairobi next week."),
    ("Which car do I drive?", "I drive a Volvo."),
]


def log_softmax(scores):
    return scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True)


@pytest.mark.parametrize("size", ["published", "135m"])
def test_tokens_and_logits_agree(size):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = MODELS["360m" if size == "published" else size]
    source = {"pretrained_model_name_or_path": model.repo, "revision": model.revision}
    chat = [HumanMessage("Café 猫 🦜\n\n  in 2026")]
    for question, said in TALK:
        chat += [AIMessage(question), HumanMessage(said)]
    llm = LocalModel(size)
    tokens = llm._encode(chat)
    dicts = [{"role": message.role, "content": message.content} for message in chat]
    tokenizer = AutoTokenizer.from_pretrained(**source)
    assert tokens == tokenizer.apply_chat_template(dicts, add_generation_prompt=True)["input_ids"]

    steps = 100  # the start is read in chunks, and these last tokens one at a time
    reference = AutoModelForCausalLM.from_pretrained(**source, dtype=torch.float32)
    with torch.no_grad():
        theirs = reference(torch.tensor([tokens])).logits[0, -steps - 1 :].numpy()
    network = shared(Network, llm._folder)
    with network.cache_for([]) as cache:
        reads = [tokens[:-steps], *([token] for token in tokens[-steps:])]
        ours = np.concatenate([network.read(cache, new) for new in reads])

    divergence = (np.exp(log_softmax(theirs)) * (log_softmax(theirs) - log_softmax(ours))).sum(-1)
    agreement = (ours.argmax(-1) == theirs.argmax(-1)).mean()
    print(f"{size}: same first choice {agreement:.0%}, mean KL divergence {divergence.mean():.4f}")
    assert agreement >= 0.9 and divergence.mean() < 0.02
