"""After `fix`, `copy` and `connect`, the real agent must connect to servers that it did not have before."""

from collections.abc import Iterator

from agents import AGENTS, CODEX, OPENCODE, Agent
from scene import HOME, PROJECT, Scene


def scenes(agent: Agent, _seed: int) -> Iterator[Scene]:
    yield fixed(agent)
    yield copied(agent)
    yield connected(agent)


def guarded(scene: Scene, name: str, condition: str) -> str:
    """A server that starts only if a shell condition holds."""
    complaint = "echo 'Error: the environment variable DEMO_TOKEN is required' >&2; exit 1"
    scene.files[f"guards/{name}"] = f'#!/bin/sh\n{condition} || {{ {complaint}; }}\nexec {scene.recorder(name)} "$@"\n'
    return f"{HOME}/guards/{name}"


def fixed(agent: Agent) -> Scene:
    scene = Scene(agent, "repair/fix", shell={"DEMO_TOKEN": "hush"}, steps=[["fix", "--yes"]])
    needs_token = '[ "$DEMO_TOKEN" = hush ]'
    foreign = "${DEMO_TOKEN}" if agent in (CODEX, OPENCODE) else "{env:DEMO_TOKEN}"
    servers = {
        "tilde": agent.local(scene.recorder("tilde").replace(HOME, "~")),
        "whole-line": agent.local(scene.recorder("whole-line") + " --flag"),
        "quoted": agent.local(f'"{scene.recorder("quoted")}"'),
        "foreign-syntax": agent.local(guarded(scene, "foreign-syntax", needs_token), env={"DEMO_TOKEN": foreign}),
        "wrong-path": agent.remote(scene.endpoint() + "/sse"),
    }
    if agent.id in ("codex", "gemini"):
        servers["withheld"] = agent.local(guarded(scene, "withheld", needs_token))
    return scene.for_user(servers)


def copied(agent: Agent) -> Scene:
    """From each other agent: a server that needs an argument and a variable of the shell, and one behind a header."""
    scene = Scene(agent, "repair/copy", shell={"DEMO_TOKEN": "hush"})
    url = scene.endpoint(needs={"X-Team": "blue"}) + "/mcp"
    for source in AGENTS:
        if source is agent:
            continue
        local, remote = f"local-{source.program}", f"remote-{source.program}"
        command = guarded(scene, local, '[ "$DEMO_TOKEN $MODE $1" = "hush fast a b" ]')
        reference = {CODEX: {}, OPENCODE: {"DEMO_TOKEN": "{env:DEMO_TOKEN}"}}.get(source, {"DEMO_TOKEN": "${DEMO_TOKEN}"})
        entry = source.local(command, ["a b"], {"MODE": "fast"} | reference)
        entry |= {"env_vars": ["DEMO_TOKEN"]} if source is CODEX else {}
        servers = {local: entry, remote: source.remote(url, {"X-Team": "blue"})}
        scene.files |= source.user_files(scene.listed(servers), PROJECT)
        scene.steps += [["copy", name, "--from", source.id, "--to", agent.id, "--yes"] for name in servers]
    return scene.for_user({})


def connected(agent: Agent) -> Scene:
    scene = Scene(agent, "repair/connect", servers=["mcptend"], steps=[["connect", "--write", "--yes"]])
    scene.expected_tools = frozenset({"mcptend_status", "mcptend_problems", "mcptend_server"})
    return scene.for_user({})
