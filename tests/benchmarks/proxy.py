"""Times round trips to the real filesystem server, direct and through `fence proxy`, and watches the proxy's memory."""

import argparse
import asyncio
import json
import statistics
import subprocess
import tempfile
import time
from contextlib import AsyncExitStack, ExitStack

from mcp import Client, StdioServerParameters

from support import proxy
from support.world import FENCE, World

BLOCK = 50


def contenders(world):
    server = proxy.filesystem(world.project)
    assert world.fence("policy", "init", "--pack", "filesystem", "--out", world.root / "policy.yaml").returncode == 0
    strict = ["--policy", str(world.root / "policy.yaml"), "--taint"]
    return {
        "direct": server,
        "proxy": [FENCE, "proxy", "--", *server],
        "policy, taint": [FENCE, "proxy", *strict, "--", *server],
    }


def calls(world):
    readme, notes = str(world.path("README.md")), str(world.path("notes.txt"))
    return {
        "read": lambda _: ("read_text_file", {"path": readme}),
        "list": lambda _: ("list_directory", {"path": str(world.project)}),
        "overwrite": lambda number: ("write_file", {"path": notes, "content": f"draft {number}"}),
    }


class Raw:
    """The least that a client can do, which leaves the proxy nothing to hide behind."""

    def __init__(self, stack, world, words):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = stack.enter_context(proxy.running(world, words, **pipes))
        self.count = 0
        self.ask(
            "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo={"name": "raw", "version": "1"}
        )

    def ask(self, method, **params):
        self.count += 1
        self.process.stdin.write(json.dumps(proxy.request(self.count, method, **params)).encode() + b"\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())["result"]

    async def call(self, tool, arguments):
        return not self.ask("tools/call", name=tool, arguments=arguments).get("isError")


class Official:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, arguments):
        return not (await self.client.call_tool(tool, arguments)).is_error


async def compare(title, world, clients, rounds):
    for kind, call in calls(world).items():
        times = {name: [] for name in clients}
        for block in range(-4, rounds // BLOCK // (5 if kind == "overwrite" else 1)):
            for name, client in clients.items():
                for number in range(BLOCK):
                    start = time.perf_counter()
                    assert await client.call(*call(f"{name} {block} {number}"))
                    times[name] += [time.perf_counter() - start] if block >= 0 else []
        direct = statistics.median(times.pop("direct"))
        ratios = ", ".join(f"{name} {statistics.median(taken) / direct:.2f}" for name, taken in times.items())
        print(f"{title}, {kind}: direct {direct * 1000:.2f} ms; {ratios}", flush=True)


async def speed(world, rounds):
    words = contenders(world)
    async with AsyncExitStack() as stack:
        started = {
            name: StdioServerParameters(command=each[0], args=each[1:], env=world.env, cwd=world.project)
            for name, each in words.items()
        }
        clients = {
            name: Official(await stack.enter_async_context(Client(each, mode="legacy")))
            for name, each in started.items()
        }
        await compare("official client", world, clients, rounds)
    with ExitStack() as stack:
        await compare("bare client", world, {name: Raw(stack, world, each) for name, each in words.items()}, rounds)


async def memory(world, count):
    """Every result is new, so the taint store is filled many times over."""
    with ExitStack() as stack:
        client = Raw(stack, world, [FENCE, "proxy", "--taint", "--", *proxy.filesystem(world.project)])
        for number in range(1, count + 1):
            path = world.write(
                "page.txt", " ".join(f"https://h{number}.example/{word} word-{number:09}-{word}" for word in range(5))
            )
            assert await client.call("read_text_file", {"path": str(path)})
            if number % (count // 5) == 0:
                kilobytes = subprocess.check_output(["ps", "-o", "rss=", "-p", str(client.process.pid)])
                print(f"after {number:,} calls: {int(kilobytes) / 1000:.1f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2000)
    parser.add_argument("--calls", type=int, default=100_000, help="for the memory; 0 leaves that out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        world = World(folder).commit_project().add_unsaved_work()
        asyncio.run(speed(world, options.rounds))
        if options.calls:
            asyncio.run(memory(world, options.calls))
        world.close()


if __name__ == "__main__":
    main()
