import pytest

from memkit import LocalModel, OpenAI, load_model


@pytest.fixture(autouse=True)
def no_choice(monkeypatch):
    monkeypatch.delenv("MEMKIT_MODEL", raising=False)


@pytest.mark.model
def test_a_key_in_the_environment_never_switches_the_model(mock_openai):
    assert repr(load_model(max_new_tokens=7)) == "LocalModel('360m', max_new_tokens=7)"


@pytest.mark.model
def test_the_argument_comes_before_the_environment(mock_openai, monkeypatch):
    monkeypatch.setenv("MEMKIT_MODEL", "openai")
    assert isinstance(load_model(), OpenAI)
    llm = load_model(" Local:135M ")
    assert isinstance(llm, LocalModel) and llm.size == "135m"


def test_a_server_model_keeps_its_colon_and_case(mock_openai):
    load_model("openai:Llama3.2:1b", max_new_tokens=7).invoke("Hi!")
    body = mock_openai.requests[0].body
    assert (body["model"], body["max_tokens"]) == ("Llama3.2:1b", 7)


@pytest.mark.parametrize(
    ("name", "advice"),
    [("gpt", "MEMKIT_MODEL.*openai:NAME"), ("local:7b", "'135m'"), ("sk-secret", "^An API key")],
)
def test_an_unknown_name_lists_the_known_ones(monkeypatch, name, advice):
    monkeypatch.setenv("MEMKIT_MODEL", name)
    with pytest.raises(ValueError, match=advice):
        load_model()
