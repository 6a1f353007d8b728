"""Runs the server scenarios of the MCP conformance suite."""

import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from support.proxy import SERVERS

SUITE = SERVERS / "node_modules/@modelcontextprotocol/conformance/dist/index.js"
RESULT_FOLDER = re.compile(r"server-(?P<scenario>.+)-\d{4}-\d\d-\d\dT[\d-]+Z")


def run(node, url, revision, folder) -> dict[str, dict[str, str]]:
    """Return scenario -> check id -> status (SUCCESS, FAILURE, WARNING or SKIPPED)."""
    folder = Path(folder).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    # A folder of its own, so that an earlier run's results are never read.
    output = Path(tempfile.mkdtemp(prefix=f"{revision}-", dir=folder))
    log = output / "suite.log"
    with log.open("w") as stream:
        # The exit status is the same for a failed check and a crash, so the log tells them apart.
        subprocess.run(
            [node, SUITE, "server", "--url", url, "--requirements", revision, "--timeout", "15000", "-o", output],
            cwd=folder,
            env={"HOME": str(folder), "TMPDIR": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=stream,
            timeout=120,
        )
    printed = log.read_text()
    if "=== SUMMARY ===" not in printed:
        raise RuntimeError(f"The conformance suite did not finish:\n{printed[-2000:]}")
    return {
        RESULT_FOLDER.fullmatch(path.parent.name)["scenario"]: statuses(json.loads(path.read_text()))
        for path in sorted(output.glob("*/checks.json"))
    }


def statuses(checks):
    found, seen = {}, Counter()
    for check in checks:
        # INFO entries trace the traffic, and their number depends on timing.
        if check["status"] == "INFO":
            continue
        # Several probes can share an id, and a later pass must not hide an earlier failure.
        name = check["id"]
        seen[name] += 1
        found[name if seen[name] == 1 else f"{name}#{seen[name]}"] = check["status"]
    return found
