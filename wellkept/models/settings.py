"""Settings, from WELLKEPT_* environment variables. Only the entry points read them."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from wellkept.models.arguments import Name, Names
from wellkept.models.clock import parse_zone
from wellkept.models.errors import InvalidInputError
from wellkept.models.folders import default_dir, expand


def _absolute(path: str | Path) -> Path:
    if not (folder := expand(path)).is_absolute():
        raise ValueError(
            f"{str(path)!r} is relative, and clients start servers in any folder. "
            "Give an absolute path, or start it with ~"
        )
    return folder


def _default_model_dir() -> Path:
    return platformdirs.user_cache_path("wellkept", appauthor=False) / "models"


def _web_address(url: str) -> str:
    if not re.fullmatch(
        r"https?://(?:\S+@)?(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?(?:/[!-~]*)?", url := url.strip()
    ):
        raise ValueError("must be a URL such as http://localhost:11434/v1")
    return url


def _sendable(key: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]*", text := key.get_secret_value().strip()):
        raise ValueError("must hold no spaces and nothing but ASCII")
    return SecretStr(text)


def _if_filled_in(project: str | None) -> str | None:
    """With no folder open, a client may pass its variable for the folder on as it is."""
    return None if project and re.fullmatch(r"\$\{[^}]*\}", project) else project


Key = Annotated[SecretStr, AfterValidator(_sendable)]
Folder = Annotated[Path, BeforeValidator(_absolute)]
Url = Annotated[str, AfterValidator(_web_address)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WELLKEPT_", env_ignore_empty=True, frozen=True)

    dir: Folder = Field(default_factory=lambda: Path(default_dir()))
    database_url: SecretStr | None = None
    agent: Name | None = None
    workspace: Name | None = Field(default_factory=lambda: os.environ.get("AGENT_MEMORY_COLLECTION") or None)
    project: Annotated[Annotated[str, Field(max_length=4096)] | None, AfterValidator(_if_filled_in)] = None
    also_read: Annotated[Names[Name], NoDecode] = []
    timezone: Annotated[str, AfterValidator(lambda name: parse_zone(name).key)] | None = None
    mask_credentials: bool = True
    fusion: Literal["weighted", "rrf"] = "weighted"
    decision_log: Annotated[int, Field(ge=0, le=10_000)] = 200
    keep_messages: bool = True
    message_days: Annotated[int, Field(ge=1, le=36_500)] | None = None
    capture: bool = True
    learn_daily: Annotated[int, Field(ge=0)] = 0
    embedder: str | None = None
    model_dir: Folder = Field(default_factory=_default_model_dir)
    judge_idle_seconds: Annotated[float, Field(ge=0, le=1e6)] = 120
    offline: bool = False
    llm_base_url: Url | None = None
    llm_model: Name | None = None
    llm_api_key: Key | None = None
    llm_timeout: Annotated[float, Field(gt=0, le=3600)] = 20
    embedder_base_url: Url | None = None
    embedder_api_key: Key | None = None
    dump_dir: Folder | None = None
    token: SecretStr | None = None
    allowed_hosts: Annotated[Names[Name], NoDecode] = []


def load_settings(**overrides: Any) -> Settings:
    """The environment's settings, with any overrides that are not None."""
    if unknown := overrides.keys() - Settings.model_fields.keys():
        raise InvalidInputError(
            f"{min(unknown)}: is not a setting. They are {', '.join(Settings.model_fields)}."
        )
    given = {name: value for name, value in overrides.items() if value is not None}
    if "dir" in given:  # Naming a folder means the file in it, whatever the environment says.
        given.setdefault("database_url", None)
    try:
        settings = Settings(**given)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        message = problem["msg"].removeprefix("Value error, ")
        raise InvalidInputError(f"WELLKEPT_{str(problem['loc'][0]).upper()}: {message}.") from None
    if settings.llm_model and not settings.llm_base_url:
        raise InvalidInputError("WELLKEPT_LLM_BASE_URL: is needed beside WELLKEPT_LLM_MODEL.")
    if settings.llm_base_url and not settings.llm_model and not settings.embedder:
        raise InvalidInputError("WELLKEPT_LLM_MODEL: is needed beside WELLKEPT_LLM_BASE_URL.")
    return settings
