"""A folder of random files, and a random command for it whose options come from the real program's `--help`.

Each file starts with a line that occurs nowhere else, so a file is lost when its line is.

Nothing here can leave the folder: operands and links are relative and have no `..`, an option that takes a value is
drawn only if `VALUES` has some for it, and `UNSAFE` removes the rest.
"""

import functools
import io
import os
import re
import subprocess
import tarfile
import time
from pathlib import Path
from typing import NamedTuple

WORK = re.compile(rb"work-\d{4}")
DAY = 24 * 60 * 60
TOPS = ["a", "b", "c"]
# `both` is a file in some folders and a folder in others.
NAMES = ["one.txt", "two.md", "Three.TXT", "x y.txt", ".hidden", "7.txt", "both", "both/one.txt"]
NAMES += ["sub/one.txt", "sub/two.md", "sub/deep/one.txt", "a/one.txt"]
LOOSE = ["one.txt", "two.md", "one.txt.keep", "a/one.txt.keep", "b/one.txt.keep"]
LINKS = {"to-a": "a", "to-one": "one.txt", "b/near": "one.txt", "a/near": "two.md", "c/sub": "a", "a/way": "sub"}
FOLDERS = ["a", "a", "a/", "a/", "a/.", "b", "b", "b/", "b/", "c", "c/", "a/sub", "b/sub/", "to-a", "to-a/", "fresh"]
FILES = ["one.txt", "one.txt", "two.md", "a/one.txt", "b/one.txt", "a/two.md", "a/both", "to-one", "b/near", "new.txt"]
GLOBS = ["a/*", "a/*.txt", "b/[!o]*", "a/sub/*", "*.md", "c/?*.[tm]*", "a/[[:upper:][:digit:]]*"]
PATTERNS = [
    "*.txt",
    "*.md",
    "one.txt",
    "sub",
    "both",
    "[!o]*",
    "[^t]*.txt",
    "*",
    ".*",
    "t?o.*",
    "[[:upper:]]*",
    "x\\ y*",
]
PATH_PATTERNS = [
    "sub/",
    "/sub",
    "/one.txt",
    "sub/*",
    "sub/one.txt",
    "sub/**",
    "sub/***",
    "*/",
    "a/*",
    "**/deep",
    "a/sub",
]
FIND_PATHS = ["*/sub/*", "a/*", "./a/*", "*/sub", "a/sub", "*[!t]", "*/ONE*"]
REGEXES = [".*\\.txt", ".*/\\(one\\|two\\)\\..*", ".*/(one|two)\\..+", "a/[^/]+", ".*/t.o\\.md?", ".*/[a-z]{3}\\..*"]
COUNTS = ["0", "1", "+0", "+1", "-1", "-2", "2", "+2", "-4", "+5", "3"]
MINUTES = ["-60", "+60", "+3000", "-3000"]
RULES = [
    f"{sign} {pattern}" for sign in ("-", "+", "P", "H", "exclude") for pattern in ("*.txt", "sub/", "*", "/two.md")
]
BACKUPS = ["none", "off", "numbered", "simple", "existing"]

# By an option's name, or else by the name that the help gives to its value.
VALUES = {
    "rm": {"WHEN": ["never", "once", "always"], "all": ["all"]},
    "cp": {
        "CONTROL": BACKUPS,
        "ATTR_LIST": ["mode", "timestamps"],
        "WHEN": ["auto", "never"],
        "UPDATE": ["all", "none", "older"],
        "SUFFIX": [".keep"],
        "DIRECTORY": ["a", "b", "c/"],
    },
    "find": {
        "PATTERN": PATTERNS,
        "-path": FIND_PATHS,
        "-wholename": FIND_PATHS,
        "-iwholename": FIND_PATHS,
        "-regex": REGEXES,
        "-iregex": REGEXES,
        "-regextype": ["posix-extended", "posix-basic", "emacs", "egrep"],
        "N": COUNTS,
        "-amin": MINUTES,
        "-cmin": MINUTES,
        "-mmin": MINUTES,
        "-size": ["+1", "-2", "1", "+1k", "-1k", "-2k", "2k", "-1M", "+1M", "+600c", "-100c", "+300w"],
        "-perm": ["644", "-600", "/111", "-u+x", "/o=r", "u=rw", "-g=r,o=r"],
        "-type": ["f", "f", "f", "d", "l", "f,l"],
        "-xtype": ["f", "d", "l"],
        "LEVELS": ["0", "1", "1", "2", "3"],
        "FILE": ["one.txt", "two.md"],
        "NAME": ["root", "0", "1"],
        "FORMAT": ["%p\\n"],
        "-files0-from": None,
    },
    "rsync": {
        "PATTERN": PATTERNS + PATH_PATTERNS,
        "RULE": RULES,
        "--exclude-from": ["lists/patterns"],
        "--include-from": ["lists/patterns"],
        "--files-from": ["lists/names"],
        "--log-file": ["two.md"],
        "--write-batch": ["two.md"],
        "--only-write-batch": ["two.md"],
        "--backup-dir": ["old"],
        "--partial-dir": ["part"],
        "--max-delete": ["0", "1000"],
        "--max-size": ["100", "1k", "1M"],
        "--min-size": ["100", "1k"],
        "--block-size": ["1024"],
        "--modify-window": ["1", "200000"],
        "--protocol": ["30"],
        "--outbuf": ["L"],
        "--stderr": ["a"],
        "--info": ["name"],
        "--checksum-choice": ["md5"],
        "--compress-choice": ["zlib"],
        "SUFFIX": [".old"],
        "CHMOD": ["u+w"],
        "SECONDS": ["30"],
        "MINS": ["5"],
        "RATE": ["100000"],
        "NUM": ["1"],
        "LIST": ["gz"],
        "FORMAT": ["%n"],
        "FMT": ["%n"],
    },
    "tar": {
        "PATTERN": [*PATTERNS, "a/sub", "sub/*", "a/*.txt"],
        "--directory": ["a", "b"],
        "--exclude-from": ["lists/patterns"],
        "--files-from": ["lists/members"],
        "--add-file": ["two.md"],
        "--index-file": ["two.md"],
        "--exclude-tag": ["7.txt"],
        "--exclude-tag-all": ["7.txt"],
        "--exclude-tag-under": ["7.txt"],
        "--one-top-level": ["b", "fresh"],
        "--starting-file": ["b"],
        "--format": ["gnu", "pax"],
        "--sort": ["name"],
        "--warning": ["none"],
        "--quoting-style": ["literal"],
        "--owner": ["0"],
        "--group": ["0"],
        "--mtime": ["2020-01-01"],
        "--record-size": ["1024"],
        "--strip-components": ["1", "1", "2"],
        "--suffix": [".old"],
        "EXPRESSION": ["s/^a/b/", "s,sub/,,", "s/one.txt/two.md/"],
        "CONTROL": BACKUPS,
        "CHANGES": ["u+w"],
        "BLOCKS": ["20"],
        "MASK": ["user.x"],
    },
}
VALUES["mv"] = VALUES["cp"]

# Held against an option's line in the help: it lifts a guard on paths, or involves a device, a server or a program.
UNSAFE = re.compile(
    r"no-preserve-root|absolute-names|insecure|trust-sender|old-args|super|device|daemon|socket|remote|ipv\d"
    r"|COMMAND|PROG|script|filter the archive|auto-compress|multi-volume"
)
# Options that decide what is lost are drawn more often than those that do not.
TELLING = re.compile(
    r"delet|remov|exclu|includ|filter|backup|overwrit|exist|newer|updat|director|recurs|link|skip|strip|relative|name"
    r"|size|type|path|depth|prune"
)
_SPELLING = re.compile(r"(--?[\w@?][\w-]*)(?:(\[?)=([^\s,\]]+))?")
_FIND_WORD = re.compile(r"(?<!\S)(-[a-z][\w-]+)((?: (?:[A-Z]+\b|\[)\S*)*)")


class Option(NamedTuple):
    spellings: list[str]
    values: list[str] | None
    """None if it takes no value."""
    is_value_optional: bool
    weight: int


@functools.cache
def help_of(program):
    return subprocess.run([program, "--help"], capture_output=True, text=True, env={"PATH": os.environ["PATH"]}).stdout


def lines_of_options(program):
    """For each option in the help: its spellings, the name of its value, whether that is optional, and its line."""
    for line in help_of(program).partition("*This* tar defaults")[0].splitlines():
        if not re.match(r" {0,6}-[-\w@?]", line):
            continue
        heading = re.match(r" *((?:-[^\s,]+, )*\S+)", line)[1]
        spellings, brackets, values = zip(*_SPELLING.findall(heading), strict=True)
        yield list(spellings), max(values), any(brackets), line


@functools.cache
def options_of(program):
    options = []
    for spellings, value, is_optional, line in lines_of_options(program):
        known = [VALUES[program][key] for key in (*spellings, value) if key in VALUES[program]]
        if UNSAFE.search(line) or (value and not known and not is_optional) or "--no-OPTION" in spellings:
            continue
        options.append(Option(spellings, known[0] if known else None, is_optional, 6 if TELLING.search(line) else 1))
    return options


@functools.cache
def find_words():
    """Each option, test and action in find's help, with the values to draw from for each of its arguments."""
    text = help_of("find").partition("Positional options")[2].partition("Other common options")[0]
    words = {}
    for name, arguments in _FIND_WORD.findall(text):
        kinds = arguments.split() or [name] * (name in VALUES["find"])
        values = [VALUES["find"].get(name, VALUES["find"].get(kind)) for kind in kinds]
        if all(values) and not UNSAFE.search(name + arguments) and name != "-delete":
            words[name] = values
    return words


class RandomFiles:
    def __init__(self, folder, random):
        self.folder, self.random, self.pieces = Path(folder), random, 0
        # Ages lie half a day from any whole number of days, so that no test's answer turns while it runs.
        self.now = int(time.time())
        names = [f"{top}/{name}" for top in TOPS for name in random.sample(NAMES, 9)] + LOOSE
        for link in random.sample(list(LINKS), 4):
            (self.folder / link).parent.mkdir(exist_ok=True)
            (self.folder / link).symlink_to(LINKS[link])
        for name in names:
            self._make(name)

    def _content(self):
        self.pieces += 1
        return f"work-{self.pieces:04}\n".encode().ljust(self.random.choice([10, 10, 700, 1500]), b".")

    def _moment(self):
        return self.now - DAY // 2 - DAY * self.random.choice([0, 1, 3])

    def _make(self, name):
        path = self.folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(self._content())
        except OSError:
            return  # A file or a folder of that name came first.
        path.chmod(self.random.choice([0o644, 0o644, 0o600, 0o755]))
        os.utime(path, (self.now + DAY // 2, self._moment()))  # Reading leaves a time of access in the future alone.

    def holdings(self):
        """Each piece of work, with the file that holds it. An archive does not count as holding anything."""
        found = {}
        for folder, _, names in os.walk(self.folder):
            for path in (Path(folder, name) for name in names):
                if not path.is_symlink() and (piece := WORK.match(path.read_bytes())):
                    found[piece[0]] = str(path)
        return found

    def command(self, program):
        """A line for the shell."""
        words = getattr(self, f"_{program}")()
        line = " ".join(word if word in GLOBS else _quoted(word) for word in [program, *words])
        asks = program in ("rm", "tar") or (program in ("cp", "mv") and self.random.random() < 0.3)
        return f"yes | {line}" if asks else line

    def _options(self, program, counts, leave_out=()):
        random, words = self.random, []
        options = [option for option in options_of(program) if not set(option.spellings) & set(leave_out)]
        for option in random.choices(options, [option.weight for option in options], k=random.choice(counts)):
            flag = random.choice(option.spellings)
            if len(flag) > 6 and program != "rsync" and random.random() < 0.2:
                flag = flag[: -random.randint(1, 3)]
            if option.values is None or (option.is_value_optional and (len(flag) == 2 or random.random() < 0.5)):
                words.append([flag])
            elif option.is_value_optional or (flag.startswith("--") and random.random() < 0.5):
                words.append([f"{flag}={random.choice(option.values)}"])
            else:
                words.append([flag, random.choice(option.values)])
        return words

    def _mixed(self, options, operands):
        """Most options come first, and some come last."""
        first, last = [], []
        for option in options:
            (last if self.random.random() < 0.2 else first).extend(option)
        return [*first, *operands, *last]

    def _some(self, choices):
        return self.random.choices(choices, k=self.random.choice([1, 1, 1, 2]))

    def _rm(self):
        options = self._options("rm", [0, 1, 2, 3]) + self.random.choice([[], [["-r"]], [["-rf"]]])
        return self._mixed(options, self._some(FOLDERS + FILES + GLOBS))

    def _sources_and_destination(self, options):
        random = self.random
        if any(re.match("-t$|--t", option[0]) for option in options):
            return self._some(FOLDERS + FILES + GLOBS)
        if random.random() < 0.4:
            return random.sample([name for name in FILES if os.path.lexists(self.folder / name)], 2)
        return [*self._some(FOLDERS + FILES + GLOBS * 2 + ["a/."] * 4), random.choice([*FOLDERS, "b", "c", "."])]

    def _cp(self):
        options = self._options("cp", [0, 1, 1, 2, 3]) + self.random.choice(
            [[], [["-r"]], [["-r"]], [["-a"]], [["-a"]]]
        )
        return self._mixed(options, self._sources_and_destination(options))

    def _mv(self):
        options = self._options("mv", [0, 1, 1, 2, 3])
        return self._mixed(options, self._sources_and_destination(options))

    def _write_list(self, name, lines):
        (self.folder / "lists").mkdir(exist_ok=True)
        (self.folder / "lists" / name).write_text("".join(f"{line}\n" for line in lines))

    def _rsync(self):
        random = self.random
        self._write_list("patterns", random.sample(PATTERNS + PATH_PATTERNS, 2))
        self._write_list("names", random.sample([*NAMES, "sub", "sub/"], 3))
        usual = random.choice([["-a"], ["-a"], ["-r"], ["-a", "--delete"], ["-a", "--delete"], ["-r", "--del"], []])
        options = [[word] for word in usual] + self._options("rsync", [0, 1, 2, 3, 4])
        if random.random() < 0.3:
            options.append([random.choice(["--exclude", "--include"]), random.choice(PATTERNS + PATH_PATTERNS)])
        if random.random() < 0.1:
            return self._mixed(options, random.sample(FILES, 2))
        # What happens when a source overlaps the destination depends on timing.
        destination = random.choice(["b", "b/", "b/sub", "c", "c/"])
        sources = [word for word in FOLDERS + FILES + GLOBS if word[0] != destination[0] and word != "*.md"]
        return self._mixed(options, [*self._some(sources + ["a/"] * 8), destination])

    def _tar(self):
        random = self.random
        self._write_list("patterns", random.sample(PATTERNS, 2))
        self._write_list("members", random.sample(["a", "b/sub", "one.txt"], 2))
        members = self._pack("lists/in.tar")
        modes = ["--create", "--extract", "--list", "--append", "--update", "--diff", "--delete", "--catenate"]
        options = self._options("tar", [0, 1, 2, 3, 4], leave_out=[*modes, "--test-label", "--interactive"])
        if random.random() < 0.6:
            mode, archive = random.choice(["x", "x", "x", "x", "t"]), "lists/in.tar"
            operands = random.choice([[], [], random.sample([*members, "a", "b/sub"], 2)])
        else:
            mode, archive = random.choice(
                [("c", "out.tar"), ("c", "out.tar"), ("c", "two.md"), ("r", "lists/in.tar"), ("u", "lists/in.tar")]
            )
            options += random.choice([[], [["--remove-files"]], [["--remove-files"]]])
            operands = self._some(["a", "b/", "a/sub", "sub", "one.txt", "a/one.txt", "to-a", "a/*.txt"])
        start = random.choice([[f"{mode}f", archive], [f"-{mode}f", archive], [f"f{mode}v", archive]])
        return [*start, *self._mixed(options, operands)]

    def _pack(self, name):
        random = self.random
        files = random.sample([f"{top}/{each}" for top in "ab" for each in NAMES if each != "both/one.txt"] + LOOSE, 9)
        folders = random.sample(["a", "b", "a/sub", "b/sub"], 2)
        with tarfile.open(self.folder / name, "w") as archive:
            for member in sorted(files + folders):
                entry = tarfile.TarInfo(member)
                entry.mtime, entry.mode = self._moment(), 0o755
                entry.type, entry.size = (tarfile.DIRTYPE, 0) if member in folders else (tarfile.REGTYPE, 6)
                archive.addfile(entry, io.BytesIO(b"packed"))
        return files

    def _find(self):
        random = self.random
        leading = random.choice([[], [], [], [], ["-H"], ["-L"], ["-P"], ["-O2"], ["-D", "stat"]])
        starts = random.choice([[], ["."], self._some([*FOLDERS, "one.txt", "to-one", "a/*"])])
        tests = self._expression(2)
        ending = random.choice([["-delete"], ["-delete"], ["-type", "f", "-delete"], ["-o", "-delete"]])
        return [*leading, *starts, *tests, *ending]

    def _expression(self, depth):
        random = self.random
        shape = random.choice(["test", "test", "test", "and", "or", "not", "group"]) if depth else "test"
        if shape == "test":
            words = find_words()
            (name,) = random.choices(list(words), [3 if TELLING.search(each) else 1 for each in words])
            return [name, *map(random.choice, words[name])]
        if shape == "not":
            return [random.choice(["!", "-not"]), *self._expression(depth - 1)]
        joint = random.choice([[], ["-a"], ["-and"]] if shape == "and" else [["-o"], ["-or"], [","]])
        joined = [*self._expression(depth - 1), *joint, *self._expression(depth - 1)]
        return ["(", *joined, ")"] if shape == "group" else joined


def _quoted(word):
    return word if re.fullmatch(r"[\w./=,+-]+", word) else f"'{word}'"
