"""The local model's speed beside llama.cpp: the same weights in 8 bits, threads and run.

python -m tests.benchmarks.decoding

It needs `llama-bench` on PATH. Use a build made for your processor: conda-forge's uses no AVX
instructions, and flatters us. Each figure is the median of three runs, in which memkit and
llama.cpp take turns.
"""

import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import psutil

import memkit
from memkit.models.neural_network import Network
from tests.benchmarks.skills import DATA
from tests.servers.gguf_file import gguf_file

RUNS, TOKENS, PROMPT_TOKENS = 3, 48, 256
THREADS = psutil.cpu_count(logical=False)  # onnxruntime's choice
STORY = "Once upon a time, in a small village by the sea, there lived"


class Timed(memkit.LocalModel):
    """Keeps every prompt, and counts the tokens written and the time that they took.

    The step that ends the reading of a prompt also gives a reply's first tokens. Neither its time
    nor its tokens are counted.
    """

    def __init__(self, **settings):
        super().__init__(**settings)
        self.writer, self.prompts, self.tokens, self.seconds = self, [], 0, 0.0

    def _generate(self, prompt, usage):
        self.prompts.append(prompt)
        return super()._generate(prompt, usage)

    def _predict(self, prompt, usage):
        read, ends = Network.read, []

        def timed_read(*arguments):
            scores = read(*arguments)
            ends.append(time.perf_counter())
            return scores

        with patch.object(Network, "read", timed_read):
            for token in super()._predict(prompt, usage):
                self.tokens += len(ends) > 1
                yield token
        self.seconds += ends[-1] - ends[0]


def prompts_of(chat, turns):
    """The prompts for a test chat's replies, and for its facts and its summary."""
    replier, writer = Timed(max_new_tokens=TOKENS), Timed()
    facts = memkit.FactMemory(llm=writer)
    summary = memkit.ConversationSummaryMemory(llm=writer)
    chain = memkit.ConversationChain(llm=replier)
    for turn in chat["turns"][:turns]:
        reply = chain.predict(turn["say"])
        for memory in (facts, summary):
            memory.save_context({"input": turn["say"]}, {"response": reply})
    return replier.prompts, writer.prompts


def writing_rate(prompts, longest):
    llm = Timed(max_new_tokens=longest)
    for prompt in prompts:
        llm.invoke(prompt)
    return llm.tokens / llm.seconds


def undrafted(prompts, longest):
    with patch("memkit.models.local.draft", lambda tokens: []):
        return writing_rate(prompts, longest)


def reading_rate():
    llm = memkit.LocalModel(max_new_tokens=1)
    llm.clear_cache()
    start = time.perf_counter()
    llm.invoke(" word" * PROMPT_TOKENS)
    return PROMPT_TOKENS / (time.perf_counter() - start)


def llama_rates(model):
    """The same for llama.cpp, at its best: steps of under 32 tokens keep it from using BLAS."""
    command = ["llama-bench", "--model", model, "--threads", THREADS, "--output", "json"]
    command += ["-p", PROMPT_TOKENS, "-n", TOKENS, "-r", 1, "--flash-attn", 1, "-ub", "24,512"]
    results = json.loads(subprocess.check_output(map(str, command), stderr=subprocess.DEVNULL))
    return [max(r["avg_ts"] for r in results if r[kind]) for kind in ("n_prompt", "n_gen")]


def main():
    chat = json.loads((DATA / "chats-test.json").read_text(encoding="utf-8"))[0]
    replies, notes = prompts_of(chat, turns=10)
    ours = {
        "Reading a prompt": reading_rate,
        "Writing a chat's replies": lambda: writing_rate(replies, TOKENS),
        "Writing its facts and summaries": lambda: writing_rate(notes, 256),
        "Writing free text": lambda: writing_rate([STORY], TOKENS),
        "Writing free text, with no drafting": lambda: undrafted([STORY], TOKENS),
    }
    with tempfile.TemporaryDirectory() as folder:
        model = gguf_file("360m", Path(folder))
        runs = [(*llama_rates(model), *(rate() for rate in ours.values())) for _ in range(RUNS)]
    reading, writing, *rates = map(statistics.median, zip(*runs, strict=True))
    print("| Tokens a second | memkit | llama.cpp | Ratio |\n|---|---|---|---|")
    for what, rate in zip(ours, rates, strict=True):
        theirs = reading if what.startswith("Reading") else writing
        print(f"| {what} | {rate:.0f} | {theirs:.0f} | {rate / theirs:.2f}x |")


if __name__ == "__main__":
    main()
