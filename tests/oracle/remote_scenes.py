"""What a remote server is sent, and how a sign-in that the agent holds is told from one that it lacks."""

import hashlib
import json
from collections.abc import Iterator

from agents import CLAUDE_CODE, CODEX, Agent, Json
from launch_scenes import FORMS, SHELL
from scene import Scene

CREDENTIALS = "NPM_TOKEN GITHUB_TOKEN AWS_SECRET_ACCESS_KEY ANTHROPIC_API_KEY OTEL_SERVICE_NAME".split()
REMOTE_SHELL = SHELL | dict.fromkeys(CREDENTIALS, "made-up") | {"DEEP": "${NESTED}", "HIDDEN": "${NPM_TOKEN}", "LINE": "a\n"}
REMOTE_FORMS = [
    *FORMS,
    *(f"${{{name}}}" for name in (*CREDENTIALS, "DEEP", "HIDDEN")),
    *(f"${{{unset}:-d}}" for unset in ("AWS_SESSION_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "OTEL_UNSET")),
    *"€\t\n\u00a0",
]
SIGN_IN_PORT = 20401
"""Claude Code files a token under a hash of the URL. The suite's network is its own, so the port is free."""


def scenes(agent: Agent, _seed: int) -> Iterator[Scene]:
    yield variables(agent)
    if agent is CLAUDE_CODE:
        yield signed_in()


def variables(agent: Agent) -> Scene:
    scene = Scene(agent, "remote/variables", shell=REMOTE_SHELL)
    origin = scene.endpoint(records=True)
    servers: Json = {}
    for number, form in enumerate(REMOTE_FORMS):
        servers[f"url{number}"] = agent.remote(f"{origin}/url{number}?a{form}-b")
        servers[f"header{number}"] = agent.remote(f"{origin}/header{number}", {"X-Demo": f"a{form}-b"})
    servers["ends-in-line-break"] = agent.remote(f"{origin}/ends-in-line-break", {"X-Demo": "a\n"})
    helper = """echo '{"X-Demo": "helper"}'"""
    sources: dict[Agent, dict[str, Json]] = {
        CLAUDE_CODE: {"helper": {"headersHelper": helper}},
        CODEX: {
            "helper": {"http_headers_helper": helper},
            "bearer": {"bearer_token_env_var": "DEMO_TOKEN"},
            "bearer-unset": {"bearer_token_env_var": "UNSET"},
            "bearer-line": {"bearer_token_env_var": "LINE"},
            "named-line": {"env_http_headers": {"X-Demo": "LINE", "X-Demo-Line": "LINE"}},
            "named": {"env_http_headers": {"X-Demo": "DEMO", "X-Demo-Unset": "UNSET", "X-Demo-Empty": "EMPTY"}},
        },
    }
    for name, fields in sources.get(agent, {}).items():
        servers[name] = agent.remote(f"{origin}/{name}", {"X-Demo": "written", "X-Demo-Too": "written"}) | fields
    return scene.for_user(servers)


def signed_in() -> Scene:
    """Both servers answer mcptend with 401. Only the agent's log, from the run before, tells them apart."""
    scene = Scene(CLAUDE_CODE, "remote/signed-in", agent_goes_first=True, unjudged=("signed_in.1",))
    scene.endpoint(port=SIGN_IN_PORT, needs={"Authorization": "Bearer made-up"})
    url = f"http://127.0.0.1:{SIGN_IN_PORT}/mcp"
    entry = CLAUDE_CODE.remote(url, {})
    digest = hashlib.sha256(json.dumps(entry, separators=(",", ":")).encode()).hexdigest()[:16]
    token = {"serverName": "signed_in.1", "serverUrl": url, "accessToken": "made-up", "expiresAt": 2**43}
    scene.files[".claude/.credentials.json"] = json.dumps({"mcpOAuth": {f"signed_in.1|{digest}": token}})
    other = CLAUDE_CODE.remote(scene.endpoint(oauth="whole") + "/mcp")
    return scene.for_user({"signed_in.1": entry, "signed-out": other})
