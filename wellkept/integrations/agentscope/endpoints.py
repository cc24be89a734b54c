"""AgentScope's model objects, as the OpenAI-compatible endpoints that they stand for."""

import warnings
from typing import Any

_DASHSCOPE = "https://dashscope.aliyuncs.com/compatible-mode/v1"


def settings_for(model: Any, embedding_model: Any) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if chat := _endpoint(model):
        settings |= dict(zip(("llm_base_url", "llm_api_key", "llm_model"), chat, strict=True))
    if embedder := _endpoint(embedding_model):
        url, key, name = embedder
        settings |= {"embedder_base_url": url, "embedder_api_key": key, "embedder": f"endpoint:{name}"}
    return settings


def _endpoint(model: Any) -> tuple[str, Any, str] | None:
    """The base URL, the key and the model's name."""
    if model is None:
        return None
    family = " ".join(kind.__name__ for kind in type(model).__mro__)
    # 2.x keeps these in a credential. 1.x keeps them in a client, or on the model itself.
    holder = getattr(model, "credential", None) or getattr(model, "client", model)
    usual = _DASHSCOPE if "DashScope" in family else "https://api.openai.com/v1" if "OpenAI" in family else ""
    if not usual:
        warnings.warn(
            f"{type(model).__name__} is not an OpenAI or DashScope model, so Wellkept uses its local steps.",
            stacklevel=5,
        )
        return None
    name = getattr(model, "model_name", None) or model.model
    return str(getattr(holder, "base_url", None) or usual), holder.api_key, name
