"""Writes docs/programs.md from the catalogue."""

from fence.programs import catalogue

INTRODUCTION = """# Programs

These are the programs that Fence knows, each with a command that it stops and a harmless twin on which it is silent.
The examples assume a project with unsaved work. This page is generated from [the catalogue](catalogue.md), which also
says what happens with any other program.
"""


def code(text):
    """As a span in a table's cell."""
    text = " ".join(text.split()).replace("|", "\\|")
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def example(commands):
    return code(commands[0]) if commands else ""


def page():
    lines = [INTRODUCTION]
    families = sorted((text.partition("\n")[0].removeprefix("# "), text) for text in catalogue.families().values())
    for title, text in families:
        lines += [f"## {title}", "", "| Program | Stopped | Silent |", "|---|---|---|"]
        for record in catalogue.load(text):
            written = record.written
            names = ", ".join(map(code, written["names"] + written.get("aliases", [])))
            lines.append(f"| {names} | {example(written.get('catches'))} | {example(written.get('passes'))} |")
        lines.append("")
    return "\n".join(lines)
