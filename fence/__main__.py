"""The `fence` command."""

import sys


def main() -> None:
    # A hook runs before every tool call, and must not wait for the command-line library.
    if len(sys.argv) == 3 and sys.argv[1] == "hook" and not sys.argv[2].startswith("-"):
        from fence import client

        sys.exit(client.main(sys.argv[2:]))
    from fence.cli import run

    run()


if __name__ == "__main__":
    main()
