"""Describe a tool to a model, in the form that OpenAI's API expects."""

import inspect
from typing import Any

from pydantic import PydanticUserError, TypeAdapter


def describe_tool(tool: Any) -> dict[str, Any]:
    """Describe a function, a pydantic class, a LangChain tool, or a dict with a `name`."""
    if isinstance(tool, dict) and "function" in tool:
        return {"type": "function", **tool}
    if isinstance(tool, dict) and "name" in tool:
        name, description = tool["name"], tool.get("description", "")
        inputs = tool.get("parameters") or tool.get("input_schema") or {}
    elif hasattr(tool, "tool_call_schema"):  # LangChain's
        name, description, inputs = tool.name, tool.description, tool.tool_call_schema
    elif inspect.isroutine(tool) or inspect.isclass(tool):
        name, description, inputs = tool.__name__, inspect.cleandoc(tool.__doc__ or ""), tool
    else:
        raise TypeError(f'A tool is a function or a dict with a "name", not {type(tool).__name__}.')
    if name == "<lambda>":
        raise ValueError("A tool needs a name. Write it with def, not lambda.")
    try:
        schema = inputs if isinstance(inputs, dict) else TypeAdapter(inputs).json_schema()
    except PydanticUserError:
        raise TypeError(
            f"The tool {name} has a parameter that JSON can't hold. Use str, int, float, bool, "
            "list or dict."
        ) from None
    parameters = {"type": "object", "properties": {}, **schema}
    function = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function}
