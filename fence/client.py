"""What an agent's hook runs: `python -I -S client.py AGENT`.

Registered hooks name this file, so it keeps its place and its arguments in every release. Python
compiles it on every call, so it only hands over to a module whose bytecode is cached.
"""

import sys

if __name__ == "__main__":
    folder = __file__.rpartition("/")[0]
    sys.path.insert(0, folder + "/resident")
    relay = __import__("relay")
    del sys.path[0]
    relay.main(sys.argv[1:])
