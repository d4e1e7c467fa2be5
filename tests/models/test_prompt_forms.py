"""Code that works on a stand-in works on a real model: each reads a chat in the same forms."""

from types import SimpleNamespace

import pytest

from memkit import HumanMessage, LocalModel, OpenAI, ScriptedModel, SystemMessage, to_openai
from memkit.models.adapted import as_model

CHAT = [SystemMessage("Be brief."), HumanMessage("Hi!")]


@pytest.mark.parametrize("form", [[("system", "Be brief."), ("human", "Hi!")], to_openai(CHAT)])
@pytest.mark.parametrize(
    "make",
    [
        lambda: ScriptedModel("OK"),
        pytest.param(lambda: LocalModel("135m"), marks=pytest.mark.model),
        lambda: OpenAI(model="unused", base_url="http://127.0.0.1:9/v1", api_key="unused"),
        lambda: as_model(SimpleNamespace(invoke=str)),
    ],
)
def test_pairs_and_dicts_are_shown_and_counted_as_messages_are(make, form):
    llm = make()
    assert llm.render(form) == llm.render(CHAT)
    assert llm.count_prompt_tokens(form) == llm.count_prompt_tokens(CHAT) > 0
