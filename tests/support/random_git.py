"""A repository in a random state, a random git command for it, and an account of what it holds.

Each piece of work is one line that occurs nowhere else, so what was lost is a set of lines.
"""

import functools
import os
import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

WORK = re.compile(rb"work-\d+")
TRACKED = ["app.py", "README.md", "src/a.py", "src/b c.py", "docs/guide.md"]
# The other branch tracks these, or a file where these need a folder, or a folder where these are files.
IN_THE_WAY = ["notes.md", "local.cfg", "src/extra.py", "tool", "kit/mine.txt", "docs/site.cfg"]
LOOSE = ["scrap.txt", "src/new.py", "drafts/one.md", "own.cfg", "docs/own.cfg", "data/rows.cfg", "ünï\tq.txt"]
PATHS = [".", ".", ".", "src", "docs", "lib", "*.py", ":/", *TRACKED, "notes.md", "local.cfg", "src/new.py", "drafts"]
REVISIONS = ["HEAD", "HEAD", "other", "other", "HEAD~1", "side", "origin/main", "start"]

TEMPLATE = """
lines() { for n in 1 2 3 4 5 6 7 8 9; do echo "$1 line $n"; done; }
git init -q ~/library; cd ~/library
lines lib > lib.py; echo '*.cfg' > .gitignore; git add -A; git commit -qm one
echo two >> lib.py; lines conf > lib.cfg; git add -Af; git commit -qm two; git tag two; git checkout -q HEAD~1
cd ~/project; git init -q; mkdir src docs
for name in app.py README.md src/a.py 'src/b c.py' docs/guide.md; do lines "$name" > "$name"; done
printf '*.cfg\\n' > .gitignore; lines old > old.cfg; git add -Af; git commit -qm start; git tag start
git submodule -q add ~/library lib; git -C lib checkout -q two~1; git rm -q old.cfg; git add lib; git commit -qm library
git checkout -qb other; mkdir tool
for name in notes.md local.cfg src/extra.py tool/run.sh kit docs/site.cfg; do lines "$name" > "$name"; done
git -C lib checkout -q two; git add -f lib notes.md local.cfg src/extra.py tool kit docs/site.cfg; git commit -qm files
sed -i 1s/.*/theirs/ app.py src/a.py; sed -i 9s/.*/theirs/ README.md; git rm -q docs/guide.md; git commit -qam edits
git checkout -q main; git submodule -q update
git checkout -qb side; sed -i 5s/.*/side/ src/a.py; lines side > side.cfg; git add -Af src side.cfg; git commit -qm side
git checkout -q main; sed -i 1s/.*/ours/ app.py README.md; git commit -qam ours
git remote add origin ~/project; git fetch -q origin; git update-ref refs/remotes/origin/main other
git config branch.main.remote .; git config branch.main.merge refs/heads/other
git format-patch -q -1 other -o ~/patches
"""
UNDER_WAY = [
    *[None] * 7,
    "merge other",
    "merge other",
    "merge --no-commit side",
    "rebase other",
    "rebase --apply other",
    "cherry-pick other other~1",
    "revert --no-commit HEAD",
    "am -3 ../patches/0001-edits.patch",
]

# The shapes of each command's operands. R is a revision, P a path, B a new branch.
COMMANDS = {
    "reset": ["", "", "R", "R", "--hard", "--hard R", "--merge R", "--keep R", "-- P", "R -- P", "P"],
    "checkout": ["R", "R", "P", "-- P", "-- P", "R -- P", "R -- P", "R P", "", "-f R", "--theirs P", "-m R"],
    "switch": ["other", "side", "main", "--detach R", "-c B R", "-f other", ""],
    "restore": ["P", "P P", "-s R P", "-SW P"],
    "clean": ["-f", "-f", "-f P", "-ff"],
    "rm": ["P", "-r P", "-rf P"],
    "mv": ["P P", "-f P P"],
    "stash push": ["", "", "-- P"],
    "stash pop": [""],
    "stash apply": [""],
    "stash drop": [""],
    "stash": ["clear", "branch B"],
    "merge": ["R", "R", "", "--abort", "--abort"],
    "pull": ["", ". side"],
    "rebase": ["R", "R", "R side", "--abort", "--skip", "--continue"],
    "cherry-pick": ["R", "other~1", "--abort", "--skip", "--continue"],
    "revert": ["R", "--abort", "--skip"],
    "am": ["--abort", "--skip"],
    "read-tree": ["R", "-u -m R", "-u --reset R", "-u -m HEAD R"],
    "checkout-index": ["-a", "-f -a", "-f P"],
    "update-index": ["P"],
    "add": ["P", "-A"],
    "commit": ["-m m", "-a -m m", "-m m P"],
    "branch": ["-D spare", "spare", "spare R"],
    "tag": ["-d keep", "keep R"],
    "worktree remove": ["../tree", "-f ../tree"],
    "submodule deinit": ["lib", "--all", "-f lib"],
    "submodule update": ["", "lib", "-f"],
    "sparse-checkout set": ["src", "docs"],
    "bisect": ["start other start", "reset"],
}
PREPARATIONS = ["reset", "reset -- P", "reset HEAD~1", "reset --soft HEAD~1", "reset --hard", "restore --staged P", "rm -r --cached P", "add P", "add -A", "add -u", "commit -m m", "commit -am m", "stash", "stash -u", "stash --keep-index", "stash pop", "checkout .", "switch other"]  # fmt: skip
SWEEPS = ["checkout .", "restore .", "restore -SW .", "reset --hard", "clean -fd", "clean -fdx", "checkout -f other"]
WEIGHTS = {"reset": 5, "checkout": 6, "restore": 3, "switch": 3, "merge": 2, "rebase": 2, "stash push": 2, "clean": 2}
VALUES = {
    "<branch>": "B",
    "<new-branch>": "B",
    "<tree-ish>": "R",
    "<revision>": "R",
    "<commit>": "R",
    "<style>": "diff3",
    "<message>": "m",
    "<pattern>": "P",
    "<strategy>": "recursive",
    "(1|2|3|all)": "3",
    "<parent-number>": "1",
}
_OPTION = re.compile(r"(?m)^ +(?:(-\w)(?:, |(?=[ \n])))?(--(?:\[no-\])?[\w-]+)?(\[\S*\])?(?: (<\S+>|\(\S+\)))?")


@functools.cache
def options_of(command, project):
    """Each option in the command's own `-h`, as its spellings and the kind of value that it takes."""
    if command.startswith("submodule"):
        usage = subprocess.run(["git", "submodule", "-h"], capture_output=True, text=True).stdout
        line = next(line for line in usage.splitlines() if f" {command.split()[1]} " in line)
        return [([flag], None) for flag in re.findall(r"(?<=[\[|])(--?[\w-]+)(?=[\]|])", line)]
    done = subprocess.run(["git", *command.split(), "-h"], capture_output=True, text=True, cwd=project)
    options = []
    for short, long, _, value in _OPTION.findall(done.stdout + done.stderr):
        long = long.replace("[no-]", "")
        if long == "--pathspec-from-file":
            options.append(([long], "../paths"))
        elif (short or long) and (not value or value in VALUES):
            options.append((list(filter(None, [short, long])), VALUES.get(value)))
    return options


class RandomRepository:
    def __init__(self, world, template, random):
        """`template` is a home that `TEMPLATE` has filled."""
        self.world, self.template, self.random = world, template, random
        self.pieces, self.listed = 0, "."
        self.env = {**world.env, "GIT_EDITOR": "true", "GIT_SEQUENCE_EDITOR": "true", "GIT_ALLOW_PROTOCOL": "file"}
        shutil.copytree(template, world.home, symlinks=True, dirs_exist_ok=True)
        self.git("update-index", "--refresh")
        self._make_history()
        if under_way := random.choice(UNDER_WAY):
            self.git(*under_way.split())
        for _ in range(random.randint(1, 7)):
            self._work_in(world.project, TRACKED, IN_THE_WAY + LOOSE + ["old.cfg", "side.cfg"])
        if random.random() < 0.3:
            self._work_in(world.project / "lib", ["lib.py"], ["new.py", "lib.cfg", "own.cfg"])
        if random.random() < 0.1:
            self.git("config", "submodule.recurse", "true")

    def git(self, *words, cwd=None):
        words = ["git", *map(str, words)]
        cwd = cwd or self.world.project
        return subprocess.run(words, cwd=cwd, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)

    def _piece(self):
        self.pieces += 1
        return f"work-{self.pieces}\n"

    def _append(self, path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(path, "a") as file:
                file.write(self._piece())
        except (FileExistsError, IsADirectoryError, NotADirectoryError):
            pass

    def _commit_alone(self, *naming, cwd=None):
        self.git("checkout", "--detach", cwd=cwd)
        self._append((cwd or self.world.project) / "README.md")
        self.git("commit", "-am", "alone", cwd=cwd)
        if naming:
            self.git(*naming)
            self.git("checkout", "main")

    def _make_history(self):
        random = self.random
        if random.random() < 0.2:
            self._commit_alone(*random.choice([("branch", "spare"), ("tag", "keep"), ("tag", "-am", "m", "keep")]))
        if random.random() < 0.3:
            self._work_in(self.world.project, TRACKED, ["scrap.txt", "own.cfg"], hiding=False)
            self.git("stash", *random.choice([[], ["-u"]]))

    def add_worktree(self):
        tree = self.world.home / "tree"
        self.git("worktree", "add", "--detach", tree, "start")
        if self.random.random() < 0.2:
            self._commit_alone(cwd=tree)
        for _ in range(self.random.randint(0, 2)):
            self._work_in(tree, TRACKED, LOOSE)

    def _work_in(self, folder, tracked, untracked, *, hiding=True):
        random = self.random
        kind = random.choice(["edit", "edit", "staged", "staged", "loose", "loose", "loose", "new", "hidden", "odd"])
        name = random.choice(untracked if kind in ("loose", "new") else tracked)
        path = folder / name
        before = path.read_bytes() if path.is_file() else None
        if kind == "odd" and random.random() < 0.3 and path.is_file():
            path.unlink()
            path = path / "inside.txt"
        if kind == "hidden" and hiding:
            self.git("update-index", random.choice(["--assume-unchanged", "--skip-worktree"]), name, cwd=folder)
        if kind == "loose" and random.random() < 0.1 and path.parent.is_dir() and not os.path.lexists(path):
            path.symlink_to(self._piece().strip())
        elif not path.is_symlink():
            self._append(path)
        if kind == "odd":
            self.git(*random.choice([("rm", "--cached", "-f"), ("add",), ("reset", "--")]), name, cwd=folder)
        if kind in ("staged", "new"):
            self.git("add", "-f", *random.choice([[], [], [], ["-N"]]), name, cwd=folder)
            if path.is_file():
                self._after_staging(path, before)

    def _after_staging(self, path, before):
        then = self.random.choice(["nothing", "nothing", "more", "other", "back"])
        if then in ("other", "back"):
            path.unlink()
            if before is not None:
                path.write_bytes(before)
        if then in ("more", "other"):
            self._append(path)

    def command(self):
        random = self.random
        (name,) = random.choices(list(COMMANDS), [WEIGHTS.get(each, 1) for each in COMMANDS])
        if name == "worktree remove":
            self.add_worktree()
        shape = random.choice(COMMANDS[name]).split()
        words, options = name.split(), options_of(name, self.template / "project")
        is_a_step = any(word in ("--abort", "--skip", "--continue") for word in shape)
        for _ in range(random.choice([0, 0, 1, 1, 1, 2, 3]) if options and not is_a_step else 0):
            spellings, value = random.choice(options)
            flag = random.choice(spellings)
            if flag.startswith("--") and not value and random.random() < 0.15:
                flag = random.choice([flag[:-1], "--no-" + flag[2:]])
            words += [flag, value] if value else [flag]
        choices = {"R": REVISIONS, "P": PATHS, "B": ["fresh", "spare"]}
        self.listed = random.choice(PATHS)
        self.world.write("~/paths", self.listed + "\n")
        return [random.choice(choices[word]) if word in choices else word for word in (*words, *shape)]

    def two_commands(self):
        random = self.random
        if random.random() < 0.3:
            with open(self.world.project / ".gitignore", "a") as file:
                file.write(random.choice(["drafts/\n", "*.txt\n", "/notes.md\n"]))
        # Leaving a commit behind on a detached HEAD loses nothing, since the reflog keeps it.
        is_detached = self.git("symbolic-ref", "HEAD").returncode != 0
        choices = [each for each in PREPARATIONS if not (is_detached and each.startswith("commit"))]
        first = [random.choice(PATHS) if word == "P" else word for word in random.choice(choices).split()]
        return first, random.choice(SWEEPS).split()

    def trees(self):
        found = (self.world.project, self.world.project / "lib", self.world.home / "tree")
        return [folder for folder in found if os.path.lexists(folder / ".git")]

    def holdings(self):
        """Each piece of work, with the places that hold it."""
        places = defaultdict(set)
        for top in (self.world.project, self.world.home / "tree"):
            for folder, folders, files in os.walk(top):
                folders[:] = [name for name in folders if name != ".git"]
                for path in (Path(folder, name) for name in files):
                    content = os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()
                    for piece in WORK.findall(content):
                        places[piece].add(("file", path))
        for tree in self.trees():
            for line in self.git("grep", "--cached", "-z", "-o", "work-[0-9]*", cwd=tree).stdout.splitlines():
                name, piece = line.split(b"\0")
                places[piece].add(("index", tree / os.fsdecode(name)))
            for piece in WORK.findall(self._history(tree)):
                places[piece].add(("history", tree))
        return places

    def _history(self, tree):
        """What the refs, the stashes and the autostashes hold."""
        git_dir = Path(os.fsdecode(self.git("rev-parse", "--absolute-git-dir", cwd=tree).stdout.strip()))
        files = [git_dir / name for name in ("MERGE_AUTOSTASH", "rebase-merge/autostash", "rebase-apply/autostash")]
        tips = [file.read_text().strip() for file in files if file.exists()]
        tips += self.git("stash", "list", "--format=%H", cwd=tree).stdout.decode().split()
        return self.git("log", "--all", "-m", "-p", "--text", "--format=", *tips, "--", cwd=tree).stdout
