"""What masking a result costs, against starting a bare Python, and how that grows."""

import subprocess
import sys
import tempfile

from benchmarks.timing import median_seconds
from fence.action import Action, Kind
from fence.enforce.enforcer import Case, Enforcer
from fence.enforce.masking import Masker
from fence.enforce.terms import Asker, Terms, ToolCall
from fence.guard import Judge
from support.secrets import HEX, TOKEN, issued
from support.shared import CHECKOUT
from support.world import World

SIZES = (30_000, 100_000, 1_000_000, 10_000_000)


def texts():
    def source(pattern):
        return "".join(path.read_text() for path in sorted(CHECKOUT.glob(pattern)))

    return {
        "ordinary code": source("fence/shell/*.py"),
        "code about secrets": source("fence/text/secrets/*.py"),
        "a lock file": "".join(f'"a{n}": {{"integrity": "sha512-{issued(86, n)}=="}},\n' for n in range(500)),
        "a secret in each kB": f"AZURE_OPENAI_KEY={HEX}\n{'a plain line of a log ' * 20}{TOKEN}\n{'and so on ' * 50}\n",
        "only telling names": "password=token:secret_key= ",
    }


def main():
    with tempfile.TemporaryDirectory() as folder:
        world = World(folder).commit_project().add_unsaved_work()
        world.write(".env", "".join(f"SERVICE{number}_API_KEY={issued(32, number)}\n" for number in range(20)))
        enforcer = Enforcer(Judge(env=world.env), Terms("hook", Asker.AGENT, masks=True, hooked_agent="claude-code"))
        case = Case(enforcer, ToolCall([Action(Kind.SHELL, "./script", str(world.project))]))
        bare = median_seconds(lambda: subprocess.run([sys.executable, "-I", "-S", "-c", "pass"], check=True), 50)
        print(f"A bare Python takes {bare * 1000:.1f} ms. For 30 kB in multiples of that, then in ms for each MB:")
        for name, sample in texts().items():
            times = []
            for size in SIZES:
                text = (sample * (size // len(sample) + 1))[:size]
                times.append(median_seconds(lambda text=text: Masker(case).masked(text), max(3_000_000 // size, 2)))
            per_megabyte = "".join(f"{1e9 * seconds / size:8.0f}" for seconds, size in zip(times, SIZES, strict=True))
            print(f"  {name:22}{times[0] / bare:6.3f}{per_megabyte}")
        world.close()


if __name__ == "__main__":
    main()
