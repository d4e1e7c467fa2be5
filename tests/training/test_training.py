"""The adapter's data, its packing, and a few real steps of training."""

import json
import re
import subprocess
from random import Random

import numpy as np
import pytest

from memkit import FactMemory, ScriptedModel
from memkit.course.files import course_root
from memkit.messages import HumanMessage
from memkit.models.adapter import read_adapter
from memkit.models.files import fetch
from memkit.models.local import END, encode_prompt
from memkit.models.runtime import Tokenizer
from training.cases import Case, Change, read_cases
from training.chats import DATA, read_chats
from training.examples import Example
from training.note_taking import cases
from training.packing import Choice, Pack, _fill

ROOT = course_root()
PYTHON = ROOT / "training/.venv/bin/python"


def plain(text):
    return " ".join(re.findall(r"\w+", text.lower()))


def test_no_test_chat_tells_a_fact_in_a_sentence_that_is_trained_on():
    files = [file.stem for file in DATA.glob("*.txt") if not file.match("cases-*")]
    trained = {plain(t.said) for file in files for chat in read_chats(file) for t in chat.turns}
    trained |= {plain(said) for case in read_cases("cases-*") for said in case.messages}
    data = ROOT / "tests/benchmarks/data"
    chats, pairs = (
        json.loads((data / f"{name}-test.json").read_text(encoding="utf-8"))
        for name in ("chats", "pairs")
    )
    tested = [turn["say"] for chat in chats for turn in chat["turns"] if "kind" not in turn]
    tested += [pair[key] for pair in pairs for key in ("first", "second")]
    assert len(trained) > 2000
    assert not [said for said in tested if len(said.split()) > 4 and plain(said) in trained]


def test_the_writer_is_taught_the_prompt_and_the_reply_that_the_library_uses():
    old, said = "The user lives in Leeds.", "moved to york n got a cat"
    new = [Change("The user lives in York.", old, True), Change("The user has a cat.", old, False)]
    [example] = cases(Case([old], {said: new}), Random(0))
    writer = ScriptedModel([f"ADD {old}", example.reply])
    memory = FactMemory(llm=writer)
    for message in ("I live in Leeds.", said):
        memory.save_context({"input": message}, {"response": "Noted."})
    assert writer.prompts[1] == writer.render(example.prompt)
    assert [fact.text for fact in memory.facts] == [change.text for change in new]


@pytest.mark.model
def test_a_pack_shares_a_start_and_keeps_each_branch_whole():
    tokenizer, pack = Tokenizer(fetch("360m")), Pack()
    examples = [Example([HumanMessage(f"My name is {name}.")], name) for name in ("Al", "Bo")]
    wholes = []
    for example in examples:
        pack.add(example, tokenizer)
        reply = [*tokenizer.encode(example.reply), tokenizer.control[END]]
        wholes.append(encode_prompt(example.prompt, tokenizer) + reply)

    def branch(at):
        return [] if at < 0 else [*branch(pack.parents[at]), pack.tokens[at]]

    taught = [[*branch(at), token] for at, token in pack.targets]
    assert taught == [wholes[0][:-1], wholes[0], wholes[1][:-1], wholes[1]]
    assert len(pack.tokens) < 1.5 * len(wholes[0])


@pytest.mark.model
def test_an_empty_reply_teaches_only_whether_to_decline():
    tokenizer, pack = Tokenizer(fetch("360m")), Pack()
    prompt = [HumanMessage("Who am I?")]
    pack.add(Example(prompt, "", declines=True), tokenizer)
    end = len(encode_prompt(prompt, tokenizer)) - 1
    assert pack.choices == [Choice([end, end + 1], tokenizer.encode("You haven"), True)]
    assert tokenizer.decode(pack.tokens[end + 1 :]) == "You"
    assert not pack.targets


@pytest.mark.model
def test_examples_too_few_to_fill_a_pack_are_still_taught():
    [pack] = _fill([[Example([HumanMessage("Hi.")], "Hello")]], Tokenizer(fetch("360m")))
    assert len(pack.targets) == 2


@pytest.mark.model
@pytest.mark.skipif(not PYTHON.exists(), reason="training/.venv is absent: see training/README.md")
def test_training_takes_a_step_and_carries_on_after_a_stop(tmp_path):
    def train(last):
        command = [PYTHON, "-m", "training.train", tmp_path, "--size=135m", "--packs=1"]
        printed = subprocess.check_output([*command, f"--last={last}"], cwd=ROOT, text=True)
        adapter = read_adapter(tmp_path / f"adapter-{last}.safetensors")
        return re.findall(r"(\d+)/\d+: loss", printed), adapter["up_packed_20"]

    (first, before), (second, after) = train(1), train(2)
    assert (first, second) == (["1"], ["2"])
    assert np.isfinite(after).all()
    assert 0 < np.abs(before).sum() < np.abs(after).sum()
