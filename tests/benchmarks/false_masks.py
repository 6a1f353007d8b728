"""Lists every mask in repositories' tracked text files, or in the tool results of their published transcripts."""

import argparse
import json
import re
import subprocess
import tempfile
from contextlib import suppress

from fence.action import Action, Kind
from fence.calls import arguments
from fence.enforce.enforcer import Case, Enforcer
from fence.enforce.masking import Masker
from fence.enforce.terms import Asker, Terms, ToolCall
from fence.guard import Judge
from fence.text.secrets import finding
from support.world import World

TRANSCRIPTS = "entire/checkpoints/v1"


def blobs(git_dir, revision, keeps):
    listing = subprocess.run(["git", "-C", git_dir, "ls-tree", "-rz", revision], capture_output=True, check=True).stdout
    entries = re.findall(r"blob (\w+)\t([^\0]*)", listing.decode(errors="replace"))
    with subprocess.Popen(["git", "-C", git_dir, "cat-file", "--batch"], stdin=-1, stdout=-1) as git:
        for blob, name in entries:
            if keeps(name):
                git.stdin.write(f"{blob}\n".encode())
                git.stdin.flush()
                size = git.stdout.readline().split()[-1]
                if size.isdigit():
                    yield name, git.stdout.read(int(size) + 1)


def files(git_dir):
    for name, content in blobs(git_dir, "HEAD", lambda _: True):
        if b"\0" not in content[:8000]:
            yield name, content.decode(errors="replace")


def results(git_dir):
    """Each with the file that it shows, if any. A session is stored again at each checkpoint, but counts once."""
    seen = set()
    for _, content in blobs(git_dir, TRANSCRIPTS, lambda name: name.endswith("full.jsonl")):
        for line in content.splitlines():
            call = re.search(rb'"tool_use_id": ?"(\w+)"', line)
            if call and call[1] not in seen and b'"tool_result"' in line:
                seen.add(call[1])
                with suppress(ValueError, KeyError):
                    record = json.loads(line)
                    file = next(arguments.texts(record.get("toolUseResult"), ("file_path",)), "")
                    texts = [text for key, text in arguments.strings(record["message"]) if key != "data"]
                    yield file.removeprefix(record.get("cwd", "")).lstrip("/"), "\n".join(texts)


def masks_in(enforcer, world, name, text):
    if not finding.find(text):
        return []
    action = Action(Kind.FILE_READ if name else Kind.TOOL_CALL, name, str(world.project))
    masker = Masker(Case(enforcer, ToolCall([action])))
    masker.masked(text)
    return list(masker.found.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("git_dirs", nargs="+")
    parser.add_argument("--transcripts", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        world = World(folder)
        enforcer = Enforcer(Judge(env=world.env), Terms("hook", Asker.AGENT, masks=True, hooked_agent="claude-code"))
        for git_dir in args.git_dirs:
            total = masked = 0
            for name, text in (results if args.transcripts else files)(git_dir):
                found = masks_in(enforcer, world, name, text)
                total += 1
                masked += bool(found)
                for each in found:
                    # Enough to judge it by, and too little to use it.
                    shown = text[max(each.start - 30, 0) : min(each.end, each.start + 8)]
                    print(f"  {name[-50:]}: {each.name}: {shown!r}…")
            print(f"{git_dir}: {masked} of {total:,} have a mask", flush=True)
        world.close()


if __name__ == "__main__":
    main()
