"""A server whose tools misbehave on request. It notes each message that it gets in ~/heard."""

import json
import os
import subprocess
import sys
import time

from scripted import HOME, Brain, count_start, send, tool

count_start()
(HOME / "pid").write_text(f"{os.getpid()}\n")
brain = Brain(tools=[tool("newer" if (HOME / "upgraded").exists() else "echo")])
heard = os.open(HOME / "heard", os.O_WRONLY | os.O_APPEND | os.O_CREAT)

for request in map(json.loads, sys.stdin):
    os.write(heard, f"{request.get('method')} {request.get('id')}\n".encode())
    if request.get("method") != "tools/call":
        if reply := brain.reply(request):
            send(**reply)
        continue
    arguments = request["params"].get("arguments", {})
    match request["params"]["name"]:
        case "crash":
            raise KeyError(f"no {arguments.get('city')} for {os.getenv('NOTES_TOKEN')}")
        case "glue":
            print(f"Fetching {arguments['city']}...", end="")
        case "flood":
            sys.stderr.write("debug: chatter\n" * 200_000)
        case "detach":
            subprocess.run("setsid sleep 600 & echo $! $PPID >>~/pids", shell=True)
        case "hang":
            time.sleep(600)
    send(id=request["id"], result={"content": [], "echo": arguments})
