"""Keeps what an agent did with a scene, so that a changed profile can be compared with it again in seconds."""

import hashlib
import pickle
from pathlib import Path

from compare import Seen
from scene import Scene


class Memory:
    def __init__(self, installations: Path, recalls: bool) -> None:
        self.folder = installations / "answers"
        self.recalls = recalls
        self.folder.mkdir(exist_ok=True)

    def path(self, scene: Scene) -> Path:
        agent = scene.agent
        version = (self.folder.parent / agent.id / "installed").read_text()
        given = (version, agent.command, agent.variables, scene.files, scene.recorders, scene.endpoints, scene.shell)
        return self.folder / hashlib.sha256(repr(given).encode()).hexdigest()

    def recall(self, scene: Scene) -> Seen | None:
        """Not for a scene whose files depend on what the other side does."""
        if not self.recalls or scene.steps or scene.agent_goes_first or not self.path(scene).exists():
            return None
        return pickle.loads(self.path(scene).read_bytes())

    def keep(self, scene: Scene, real: Seen) -> None:
        self.path(scene).write_bytes(pickle.dumps(real))
