"""The `fence` command."""

import sys


def main() -> None:
    # A hook runs before every tool call, and must not wait for the command-line library.
    match sys.argv[1:]:
        case ["hook", agent] | ["hook", agent, "--plugin"]:
            from fence.agents import AGENTS
            from fence.resident import relay

            if agent in AGENTS:
                relay.main(sys.argv[2:])  # It exits the process.
    from fence.cli import run

    run()


if __name__ == "__main__":
    main()
