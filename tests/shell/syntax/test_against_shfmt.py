"""The commands that we find are the ones in shfmt's tree. Nothing is executed."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from fence.shell.syntax.scanner import parse
from fence.shell.syntax.tree import Command, descendants, literal
from support.shared import corpus, needs_shared

SHFMT = Path(sys.executable).with_name("shfmt")


def ours(text):
    """Each command as its name, if literal, and its number of words."""
    found = []
    for node in descendants(parse(text)):
        if isinstance(node, Command) and node.words:
            words = list(node.words)
            while words and literal(words[0]) == "time":
                words = words[2:] if words[1:] and literal(words[1]) == "-p" else words[1:]
                while words and re.match(r"\w+=", getattr(words[0][0], "text", "")):
                    words.pop(0)
            if words and literal(words[0]) not in ("[[", "((", "let"):
                found.append((literal(words[0]), len(words)))
    return sorted(found, key=str)


def shfmt_literal(parts):
    texts = []
    for part in parts:
        if part["Type"] == "Lit":
            texts.append(re.sub(r"\\(.)", r"\1", part["Value"]))
        elif part["Type"] == "SglQuoted":
            texts.append(part.get("Value", ""))
        else:
            texts.append(shfmt_literal(part.get("Parts", [])) if part["Type"] == "DblQuoted" else None)
    return None if None in texts else "".join(texts)


def theirs(text):
    done = subprocess.run([SHFMT, "-ln", "bash", "--to-json"], input=text.encode(), capture_output=True)
    if done.returncode:
        return None
    found = []

    def note(node):
        if node.get("Type") == "CallExpr" and "Args" in node:
            found.append((shfmt_literal(node["Args"][0]["Parts"]), len(node["Args"])))
        elif node.get("Type") == "DeclClause":
            found.append((node["Variant"]["Value"], 1 + len(node.get("Args", []))))
        return node

    json.loads(done.stdout, object_hook=note)
    return sorted(found, key=str)


def test_the_comparison_sees_a_difference():
    assert theirs("a $(b c) | d") == ours("a $(b c) | d") == [("a", 2), ("b", 2), ("d", 1)]
    assert theirs("a '$(b c)' | d") != ours("a $(b c) | d")


@needs_shared
def test_corpus():
    step = 1 if os.environ.get("FENCE_WHOLE_CORPUS") else 5
    pairs = [(row["command"], theirs(row["command"])) for row in list(corpus())[::step]]
    compared = [(text, expected) for text, expected in pairs if expected is not None]
    different = [text for text, expected in compared if ours(text) != expected]
    print(f"{len(compared) - len(different)} of {len(compared)} equal; shfmt read no more of {len(pairs)}")
    assert len(compared) > 0.99 * len(pairs)
    assert len(different) <= len(compared) / 1000, different[:20]
