"""How to write each agent's config, and how to make it send one request to a stand-in for its model.

Nothing here is read from the profiles, since those are what is tested.
"""

import json
from typing import Any

Json = dict[str, Any]
MADE_UP_KEY = "made-up"


def toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def present(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


class Agent:
    id: str
    package: str
    program: str
    user_file: str
    """Counted from the home folder."""
    project_file: str
    servers_key = "mcpServers"
    env_key = "env"
    made_up: tuple[str, ...] = ()
    """Variables whose values belong to one run of the agent, or to the way in which it is run."""

    def local(self, command: str, args: list[str] | None = None, env: Json | None = None, cwd: Any = None) -> Json:
        return present(command=command, args=args, env=env, cwd=cwd)

    def remote(self, url: str, headers: Json | None = None) -> Json:
        return present(type="http", url=url, headers=headers)

    def limit(self, seconds: int) -> Json:
        """The fields of an entry that shorten its start-up limit."""
        return {"timeout": seconds * 1000}

    def text(self, document: Json) -> str:
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"

    def config(self, servers: Json, **more: Any) -> str:
        return self.text({self.servers_key: servers} | more)

    def user_files(self, servers: Json, trusted: str | None, **more: Any) -> dict[str, str]:
        """The user's config, and whatever else makes the agent trust the folder `trusted`."""
        return {self.user_file: self.config(servers, **more)}

    def variables(self, model: str) -> dict[str, str]:
        return {}

    def arguments(self, model: str) -> list[str]:
        raise NotImplementedError


class ClaudeCode(Agent):
    id, package, program = "claude-code", "@anthropic-ai/claude-code", "claude"
    user_file, project_file = ".claude.json", ".mcp.json"
    made_up = (
        "CLAUDE_CODE_SESSION_ID",
        "CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS",
        "CLAUDE_CODE_CHILD_NOTES_DIR",
        "CLAUDE_CODE_MESSAGING_SOCKET",
        "CLAUDE_CODE_MESSAGING_TOKEN",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_CODE_PERSONS_COREDUMP_FILTER",
    )

    def limit(self, seconds: int) -> Json:
        return {}

    def user_files(self, servers: Json, trusted: str | None, **more: Any) -> dict[str, str]:
        project = {"hasTrustDialogAccepted": True} | more.pop("project", {})
        more |= {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [MADE_UP_KEY]}}
        return super().user_files(servers, trusted, projects={trusted: project} if trusted else {}, **more)

    def variables(self, model: str) -> dict[str, str]:
        quiet = "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_TELEMETRY DISABLE_AUTOUPDATER DISABLE_ERROR_REPORTING"
        return dict.fromkeys(quiet.split(), "1") | {
            "ANTHROPIC_BASE_URL": model,
            "ANTHROPIC_API_KEY": MADE_UP_KEY,
            "ENABLE_TOOL_SEARCH": "false",
            "MCP_CONNECTION_NONBLOCKING": "false",
            "MCP_CONNECT_TIMEOUT_MS": "90000",
        }

    def arguments(self, model: str) -> list[str]:
        return ["-p", "hi"]


class Codex(Agent):
    id, package, program = "codex", "@openai/codex", "codex"
    user_file = project_file = ".codex/config.toml"
    servers_key = "mcp_servers"

    def remote(self, url: str, headers: Json | None = None) -> Json:
        return present(url=url, http_headers=headers)

    def limit(self, seconds: int) -> Json:
        return {"startup_timeout_sec": seconds}

    def text(self, document: Json) -> str:
        """Each value of `document` is a table of tables."""
        return "\n".join(
            f"[{outer}.{json.dumps(name)}]\n" + "".join(f"{key} = {toml_value(item)}\n" for key, item in table.items())
            for outer, tables in document.items()
            for name, table in tables.items()
        )

    def user_files(self, servers: Json, trusted: str | None, **more: Any) -> dict[str, str]:
        projects = {trusted: {"trust_level": "trusted"}} if trusted else {}
        return super().user_files(servers, trusted, projects=projects, **more)

    def arguments(self, model: str) -> list[str]:
        settings = {
            "check_for_update_on_startup": False,
            "mcp_oauth_credentials_store": "file",
            "analytics.enabled": False,
            "feedback.enabled": False,
            "features.plugins": False,
            "features.apps": False,
            "mcp_optional_startup_grace_ms": 0,
            "model": "m",
            "model_provider": "mock",
            "model_providers.mock": {"name": "mock", "base_url": f"{model}/v1", "wire_api": "responses"},
        }
        flags = [word for key, value in settings.items() for word in ("-c", f"{key}={toml_value(value)}")]
        return ["exec", "--skip-git-repo-check", *flags, "hi"]


class Gemini(Agent):
    id, package, program = "gemini", "@google/gemini-cli", "gemini"
    user_file = project_file = ".gemini/settings.json"

    def user_files(self, servers: Json, trusted: str | None, **more: Any) -> dict[str, str]:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}} | more.pop("security", {}),
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        trust = {".gemini/trustedFolders.json": self.text({trusted: "TRUST_FOLDER"} if trusted else {})}
        return super().user_files(servers, trusted, **settings, **more) | trust

    def variables(self, model: str) -> dict[str, str]:
        return {
            "GEMINI_TELEMETRY_ENABLED": "false",
            "GEMINI_FORCE_FILE_STORAGE": "true",
            "GOOGLE_GEMINI_BASE_URL": model,
            "GEMINI_API_KEY": MADE_UP_KEY,
        }

    def arguments(self, model: str) -> list[str]:
        return ["-m", "gemini-2.5-flash", "--yolo", "-p", "hi"]


class OpenCode(Agent):
    id, package, program = "opencode", "opencode-ai", "opencode"
    user_file, project_file = ".config/opencode/opencode.json", "opencode.json"
    servers_key, env_key = "mcp", "environment"
    # The second is set in a new home by npm's code, which installs plugins' dependencies while the servers start.
    made_up = ("OPENCODE_PID", "npm_config_user_agent")

    def local(self, command: str, args: list[str] | None = None, env: Json | None = None, cwd: Any = None) -> Json:
        return present(type="local", command=[command, *(args or [])], environment=env, cwd=cwd)

    def remote(self, url: str, headers: Json | None = None) -> Json:
        return present(type="remote", url=url, headers=headers)

    def variables(self, model: str) -> dict[str, str]:
        features = "AUTOUPDATE MODELS_FETCH DEFAULT_PLUGINS LSP_DOWNLOAD CLAUDE_CODE"
        options = {"baseURL": model, "apiKey": MADE_UP_KEY}
        provider = {"mock": {"npm": "@ai-sdk/anthropic", "options": options, "models": {"m": {}}}}
        quiet = {f"OPENCODE_DISABLE_{feature}": "1" for feature in features.split()}
        return quiet | {"OPENCODE_CONFIG_CONTENT": json.dumps({"provider": provider})}

    def arguments(self, model: str) -> list[str]:
        return ["run", "-m", "mock/m", "--title", "t", "hi"]


CLAUDE_CODE, CODEX, GEMINI, OPENCODE = AGENTS = (ClaudeCode(), Codex(), Gemini(), OpenCode())
