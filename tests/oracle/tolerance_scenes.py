"""Servers that depart from the protocol, on stdio and over HTTP."""

from collections.abc import Iterator

from agents import CLAUDE_CODE, GEMINI, OPENCODE, Agent
from behaviours import NEWEST, QUIRKS, SCHEMAS
from scene import Scene

LIMIT_SECONDS = 8


def scenes(agent: Agent, _seed: int) -> Iterator[Scene]:
    yield on_stdio(agent)
    yield over_http(agent)
    for title, names in (("schemas", [*SCHEMAS]), ("many-tools", ["many-tools", "1000-pages", "1001-pages"])):
        scene = Scene(agent, f"tolerance/{title}")
        yield scene.for_user({name: scene.entry(name, name) for name in ("healthy", *names)})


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
    servers = {name: agent.remote(url) for name, url in urls.items()}
    spellings = {"sse": ("url", {"type": "sse"}), "bare": ("url", {})} if agent in (CLAUDE_CODE, GEMINI) else {}
    spellings |= {"http-url": ("httpUrl", {})} if agent is GEMINI else {}
    for name, (key, more) in spellings.items():
        servers[f"{name}-to-new"] = {key: scene.endpoint() + "/mcp"} | more
        servers[f"{name}-to-legacy"] = {key: scene.endpoint(legacy=True) + "/mcp"} | more
    # These two follow the redirect, and mcptend contacts no host that the config does not name.
    scene.unjudged = ("other-origin",) if agent in (CLAUDE_CODE, OPENCODE) else ()
    return scene.for_user({name: entry | agent.limit(LIMIT_SECONDS) for name, entry in servers.items()})
