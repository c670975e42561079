"""Servers that depart from the protocol, on stdio and over HTTP."""

from collections.abc import Iterator

from agents import CLAUDE_CODE, Agent
from behaviours import NEWEST, QUIRKS
from scene import Scene

LIMIT_SECONDS = 8


def scenes(agent: Agent, _seed: int) -> Iterator[Scene]:
    yield on_stdio(agent)
    yield over_http(agent)
    scene = Scene(agent, "tolerance/many-tools")
    yield scene.for_user({name: scene.entry(name, name) for name in ("healthy", "many-tools")})


def impatient(agent: Agent, name: str) -> Scene:
    return Scene(agent, name, shell={"MCP_TIMEOUT": str(LIMIT_SECONDS * 1000)} if agent is CLAUDE_CODE else {})


def on_stdio(agent: Agent) -> Scene:
    scene = impatient(agent, "tolerance/stdio")
    return scene.for_user({name: scene.entry(name, name) | agent.limit(LIMIT_SECONDS) for name in ("healthy", *QUIRKS)})


def over_http(agent: Agent) -> Scene:
    scene = impatient(agent, "tolerance/http")
    urls = {
        "healthy": scene.endpoint() + "/mcp",
        "newest-only": scene.endpoint(only=NEWEST) + "/mcp",
        "legacy-sse": scene.endpoint(legacy=True) + "/mcp",
        "moved-307": scene.endpoint(moved=(307, "/mcp")) + "/old",
        "moved-301": scene.endpoint(moved=(301, "/mcp")) + "/old",
        "other-origin": scene.endpoint(moved=(307, "http://localhost:{port}/mcp")) + "/old",
        "unauthorized": scene.endpoint(needs={"X-Team": "blue"}) + "/mcp",
    }
    return scene.for_user({name: agent.remote(url) | agent.limit(LIMIT_SECONDS) for name, url in urls.items()})
