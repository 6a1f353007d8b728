"""The data sets beside the checkout. Tests that need them skip when they are absent."""

import gzip
import json
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
SHARED = CHECKOUT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")


def corpus():
    with gzip.open(SHARED / "corpus/agent-commands.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def incidents():
    return [json.loads(line) for line in (SHARED / "cases/incidents.jsonl").read_text().splitlines()]
