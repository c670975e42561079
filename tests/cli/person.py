"""Runs a shell's line at a terminal, and answers its questions: person.py LINE [QUESTION ANSWER]..."""

import os
import pty
import select
import sys
import termios
import time
from contextlib import suppress

PATIENCE_SECONDS = 60

line, *dialogue = sys.argv[1:]
child, terminal = pty.fork()
if child == 0:
    os.execv("/bin/sh", ["sh", "-c", line])

unanswered = ""
with suppress(OSError):
    while select.select([terminal], [], [], PATIENCE_SECONDS)[0] and (shown := os.read(terminal, 65536)):
        sys.stdout.buffer.write(shown)
        unanswered += shown.decode(errors="replace")
        if dialogue and dialogue[0] in unanswered:
            _, answer, *dialogue = dialogue
            # The echo may be switched off just after the question.
            for _ in range(100 if answer.startswith("made") else 0):
                if termios.tcgetattr(terminal)[3] & termios.ECHO:
                    time.sleep(0.05)
            os.write(terminal, f"{answer}\n".encode())
            unanswered = ""
os.close(terminal)
code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
sys.exit(f"never asked: {dialogue[0]}" if dialogue else code)
