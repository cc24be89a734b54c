"""What differs from one client to the next. To add one, pin it in package.json and describe it here."""

from dataclasses import dataclass

from real_clients.mock_model import PORT

URL = f"http://127.0.0.1:{PORT}"
KEY = "made-up-key"


@dataclass(frozen=True)
class Client:
    command: tuple  # Holds a conversation, once the prompt is added.
    route: str  # How the path of its requests ends.
    files: dict  # In the home folder. The sign-in is here, where a run that ignored these would miss it.
    variables: dict


CODEX_CONFIG = f"""\
model_provider = "mock"
chatgpt_base_url = "{URL}/"
check_for_update_on_startup = false

[features]
apps = false

[analytics]
enabled = false

[model_providers.mock]
name = "Mock"
base_url = "{URL}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "model": {"name": "gemini-2.5-pro"},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}
OPENCODE_CONFIG = {
    "model": "anthropic/claude-sonnet-4-5",
    "provider": {"anthropic": {"options": {"baseURL": f"{URL}/v1", "apiKey": KEY}}},
    "autoupdate": False,
}

CLIENTS = {
    "claude-code": Client(
        command=(
            "claude",
            "--allowedTools=Bash,Read,Edit,Write,mcp__wellkept,mcp__plugin_wellkept_wellkept",
            "--permission-mode=manual",
            "-p",
        ),
        route="/v1/messages",
        files={".claude/settings.json": {"env": {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": URL}}},
        variables={"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_MAX_RETRIES": "0"},
    ),
    "codex": Client(
        command=("codex", "exec", "--dangerously-bypass-hook-trust", "--sandbox=danger-full-access"),
        route="/v1/responses",
        files={".codex/config.toml": CODEX_CONFIG, ".codex/.env": f"MOCK_KEY={KEY}\n"},
        variables={"CODEX_REFRESH_TOKEN_URL_OVERRIDE": f"{URL}/oauth/token"},
    ),
    "gemini-cli": Client(
        command=("gemini", "--approval-mode=yolo", "-p"),
        route=":streamGenerateContent",
        files={
            ".gemini/settings.json": GEMINI_SETTINGS,
            ".gemini/.env": f"GEMINI_API_KEY={KEY}\nGOOGLE_GEMINI_BASE_URL={URL}\n",
        },
        variables={},
    ),
    "copilot-cli": Client(
        command=("copilot", "--allow-all-tools", "--trust-folder", "--no-auto-update", "-p"),
        route="/v1/messages",
        files={},
        variables={
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": URL,
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "claude-sonnet-4.5",
        },
    ),
    "opencode": Client(
        command=("opencode", "run", "--auto", "--title=A test"),  # Or the model would be asked for a title.
        route="/v1/messages",
        files={".config/opencode/opencode.json": OPENCODE_CONFIG},
        variables={
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "npm_config_offline": "true",
        },
    ),
}
