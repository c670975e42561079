"""Plays a scene to mcptend and to the real agent."""

import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from compare import Seen, differences, read_launches, verdict
from endpoint import listening
from model import Model
from report import read_report
from scene import Scene
from terminal import chat

PATIENCE_SECONDS = 150


@dataclass
class Programs:
    mcptend: Path
    agents: Path


@dataclass
class Outcome:
    scene: Scene
    real: Seen
    differences: list[str]
    seconds: float

    def describe(self, verbose: bool) -> str:
        working = sum(map(bool, self.real.tools.values()))
        head = f"{'DIFFERS' if self.differences else 'same':8}{self.scene.title}"
        lines = [f"{head}: {working} of {len(self.scene.servers)} servers work, {self.seconds:.0f} s"]
        lines += self.differences
        lines += [f"{name}: not checked by mcptend, as designed" for name in self.scene.unjudged if not self.differences]
        if verbose:
            lines.append(", ".join(f"{name} {verdict(tools)}" for name, tools in self.real.tools.items()))
            lines += self.real.output.splitlines()[-15:]
        return "\n        ".join(lines)


@dataclass
class Stage:
    scene: Scene
    root: Path
    programs: Programs
    model: Model

    @property
    def folder(self) -> Path:
        return self.root / "home" / self.scene.start

    @property
    def variables(self) -> dict[str, str]:
        return self.scene.environment(self.root, self.model.url)

    def run(self, program: Path, *arguments: str) -> tuple[str, str]:
        """Returns stdout and stderr. They go to files, which a server that outlives the program cannot hold open."""
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+", errors="replace") as err:
            process = subprocess.Popen(
                [program, *arguments],
                cwd=self.folder,
                env=self.variables,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
            try:
                process.wait(PATIENCE_SECONDS)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            out.seek(0)
            err.seek(0)
            return out.read(), err.read()

    def ask_agent(self) -> Seen:
        scene, agent = self.scene, self.scene.agent
        program = self.programs.agents / agent.program
        self.model.offered.clear()
        if scene.on_terminal:
            output = chat(program, self.folder, self.variables, lambda: all(map(self.model.tools_of, scene.servers)))
        else:
            output = "".join(self.run(program, *agent.arguments(self.model.url)))
        tools = {name: self.model.tools_of(name) for name in scene.servers}
        return Seen(tools, read_launches(self.root, agent), output)

    def ask_mcptend(self) -> Seen:
        agent = self.scene.agent
        if self.scene.needs_trust:
            self.run(self.programs.mcptend, "trust")
        flags = ["--agent", agent.id, "--format", "json", "--no-experiments"]
        report = json.loads(self.run(self.programs.mcptend, "doctor", *flags)[0])
        return read_report(report, self.scene.servers, read_launches(self.root, agent))


def unmet(scene: Scene, before: Seen | None, real: Seen) -> Iterator[str]:
    """Two sides that agree because the scene itself is broken must not pass."""
    if not scene.may_stop_agent and not any(real.tools.values()):
        yield f"the agent offers no server's tools: {real.output[-600:]}"
    for name, tools in real.tools.items():
        yield from (f"{name}: the agent does not offer {tool}" for tool in sorted(scene.expected_tools - tools))
    if before:
        yield from (f"{name}: works before the edit" for name, tools in before.tools.items() if tools)
        yield from (f"{name}: lost after the edit" for name, tools in real.tools.items() if not tools)


def play(scene: Scene, root: Path, programs: Programs) -> Outcome:
    began = time.monotonic()
    with ExitStack() as stack:
        stage = Stage(scene, root, programs, stack.enter_context(Model()))
        origins = {mark: stack.enter_context(listening(how, root)) for mark, how in scene.endpoints.items()}
        before = None
        try:
            if scene.steps:
                scene.lay_out(root, origins)
                before = stage.ask_agent()
            scene.lay_out(root, origins)
            edits = "".join("".join(stage.run(programs.mcptend, *step)) for step in scene.steps)
            read_launches(root, scene.agent)
            if scene.agent_goes_first:
                real, ours = stage.ask_agent(), stage.ask_mcptend()
            else:
                ours, real = stage.ask_mcptend(), stage.ask_agent()
        except (subprocess.TimeoutExpired, json.JSONDecodeError) as error:
            return Outcome(scene, Seen({}, {}), [f"no answer: {error}"], time.monotonic() - began)
    real.output += edits
    found = [*unmet(scene, before, real), *differences(scene, real, ours)]
    return Outcome(scene, real, found, time.monotonic() - began)
