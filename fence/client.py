"""What an agent's hook runs: `python -I -S client.py AGENT`.

Registered hooks name this file, so it keeps its place and its arguments in every release.
"""

import sys


def main(arguments: list[str]) -> int:
    envelope = sys.stdin.buffer.read()
    try:
        if sys.flags.no_site:
            _find_packages()
        from fence import hook

        reply = hook.main(arguments, envelope)
    # A broken install must say so. A traceback would let the call run unseen, or block every call.
    except Exception as error:
        import json

        notice = f"Fence failed to start ({type(error).__name__}: {error}), so this call was not checked."
        reply = json.dumps({"systemMessage": notice})
    sys.stdout.buffer.write(reply.encode())
    sys.stdout.flush()
    return 0


def _find_packages() -> None:
    import os
    import site

    site.main()
    # An install with `pip --user` is not among the folders that an isolated Python searches.
    installed_in = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    if installed_in not in sys.path:
        sys.path.append(installed_in)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
