"""The `fence` command."""

import sys


def main() -> None:
    # A hook runs before every tool call, and must not wait for the command-line library.
    if len(sys.argv) > 2 and sys.argv[1] == "hook" and sys.argv[3:] in ([], ["--plugin"]):
        from fence.agents import AGENTS
        from fence.resident import relay

        if sys.argv[2] in AGENTS:
            relay.main(sys.argv[2:])
    from fence.cli import run

    run()


if __name__ == "__main__":
    main()
