"""What an agent's hook runs: `python -I -S client.py AGENT`, or on Windows `python -m fence.client AGENT`.

Registered hooks name this file, so it keeps its place and its arguments in every release. Python
compiles it on every call, so it only hands over to a module whose bytecode is cached.
"""

import sys

if __name__ == "__main__":
    if sys.flags.no_site:
        sys.path.append(__file__.replace("\\", "/").rsplit("/", 2)[0])
    from fence.resident import relay

    relay.main(sys.argv[1:])
