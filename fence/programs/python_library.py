"""What the functions of Python's libraries return and do.

A function goes by its full name, such as `os.remove`. A method goes by a dot and its own name, such as `.unlink`,
and its object is the first of its arguments.
"""

import os
import re

from fence.facts import Execute, How
from fence.programs import credentials, network
from fence.programs.options import first_word, word_at
from fence.shell import deleting, files, globs
from fence.shell.call import Call
from fence.shell.holes import STAR, Hole, is_literal
from fence.shell.state import Sink, join
from fence.stakes.disk import Shape

Value = str | list[str]
_REQUESTS = re.compile(r"(?:requests|httpx)\.(?:get|post|put|patch)|.*\b(?:urlopen|Request)")
# Notes that a socket has been connected. No variable in the code can have this name.
_CONNECTED = "a socket is connected"


def short_name(name: str) -> str:
    return name.rpartition(".")[2]


class Library:
    def __init__(self, call: Call, variables: dict[str, Value]) -> None:
        self._call = call
        self._variables = variables
        self._sqlite_file = ""
        self._files_read: set[str] = set()

    def run(self, name: str, arguments: list[str]) -> Value | None:
        """Reports what the function does. Returns its result, or None if that is not known."""
        result: Value | None = self._known_folder(name, arguments)
        if result is None and arguments:
            result = self._derived_path(name, arguments)
        if result is None:
            result = self._effect(name, arguments)
        return result

    def environment_variable(self, name: str) -> str:
        return self._call.variable(name) or self._call.holes.add(Hole(f"${name}", unset=True))

    def spawn(self, command: Value, cwd: str | None, *, captures: bool) -> str:
        """Returns the command's output, if the code takes it rather than letting it be shown."""
        call = self._call
        frame, printed_before = call.frame, call.state.output
        if captures:
            call.frame = frame._replace(sink=Sink.CAPTURED)
        if isinstance(command, list):
            call.run(command, cwd=cwd, via="python", stdin="")
        else:
            call.shell(command, cwd=cwd, via="python", stdin="")
        # The code goes on whether or not the command succeeds.
        call.state = join(call.holes, *call.result) or call.state
        call.if_failed = None
        call.frame = frame
        output = call.state.output[len(printed_before) :]
        if captures:
            call.state = call.state._replace(output=printed_before)
        return output

    # Paths

    def _home(self) -> str:
        return self._call.variable("HOME") or self._call.machine.home

    def _known_folder(self, name: str, arguments: list[str]) -> str | None:
        is_empty_path = short_name(name) == "Path" and not arguments
        if name.endswith("Path.home"):
            return self._home()
        if name.endswith("Path.cwd") or name == "os.getcwd" or is_empty_path:
            return self._call.state.cwd
        if name == "tempfile.gettempdir":
            return "/tmp"
        if name in ("tempfile.mkdtemp", "tempfile.TemporaryDirectory"):
            return f"/tmp/tmp{self._call.walk.fresh_number()}"
        return None

    def _derived_path(self, name: str, arguments: list[str]) -> Value | None:
        short, first = short_name(name), arguments[0]
        if short in ("Path", "joinpath") or name == "os.path.join":
            return os.path.join(*arguments)
        if short == "expanduser":
            return re.sub(r"^~(?=/|$)", lambda _: self._home(), first)
        if name in ("os.getenv", "os.environ.get"):
            has_default = len(arguments) > 1
            if has_default:
                return self._call.variable(first) or arguments[1]
            return self.environment_variable(first)
        if name == "os.path.dirname" and is_literal(first):
            return os.path.dirname(first)
        if name in ("glob.glob", "glob.iglob"):
            return [globs.activate(first)]
        if name in (".glob", ".rglob"):
            *folder, pattern = arguments[:2]
            if name == ".rglob":
                pattern = "**/" + pattern
            return [os.path.join(*folder, globs.activate(pattern))]
        if short == "iterdir":
            return [f"{first}/{STAR}"]
        if short == "listdir":
            return [STAR]
        return None

    # Effects

    def _effect(self, name: str, arguments: list[str]) -> str | None:
        call, first = self._call, first_word(arguments)
        match name:
            case "shutil.rmtree":
                deleting.delete(call, first, recursive=True)
            case "os.remove" | "os.unlink" | ".unlink":
                deleting.delete(call, first)
            case "shutil.move" | "os.rename" | "os.replace" | ".rename":
                call.run(["mv", "--", *arguments[:2]])
            case "shutil.copy" | "shutil.copy2" | "shutil.copyfile" | "shutil.copytree":
                call.run(["cp", "-r", "--", *arguments[:2]])
            case "os.chdir":
                call.state = call.state._replace(cwd=call.path(first))
            case "open" | "io.open" | ".open" | ".read_text" | ".read_bytes":
                return self._open(first, _mode_among(arguments))
            case ".write_text" | ".write_bytes":
                return self._open(first, "w")
            case "print" | "pprint.pprint" | "sys.stdout.write":
                call.print(call.holes.blend("<printed>", "".join(arguments)) + "\n")
            case "exec" | "eval":
                call.executes_unseen(first)
            case "base64.b64decode" | "bytes.fromhex":
                return call.holes.add(Hole("<decoded text>", source=How.DECODED))
            case "dotenv.dotenv_values":
                return call.holes.blend("<settings>", files.read(call, first or ".env"))
            case "dotenv.load_dotenv":
                credentials.source_settings(call, first or ".env")
            case "sqlite3.connect":
                self._sqlite_file = first
            case ".execute" | ".executescript" if len(arguments) > 1:
                self._execute(sql=arguments[1])
            case ".connect":
                self._variables[_CONNECTED] = "yes"
            case "os.dup2" if self._variables.get(_CONNECTED):
                call.emit(Execute, "a socket", How.SOCKET, summary="Attaches a shell to a socket.")
            case _ if _REQUESTS.fullmatch(name):
                return self._request(first, arguments)
        return None

    def _open(self, path: str, mode: str) -> str:
        call = self._call
        if mode.strip("bt") == "r":
            self._files_read.add(path)
            return call.holes.blend("<a file>", files.read(call, path))
        if "a" in mode:
            how = How.APPEND
        elif "r" in mode or path in self._files_read:
            how = How.EDIT
        else:
            how = How.REPLACE
        if "x" not in mode or call.shape(path) is Shape.MISSING:
            files.write(call, path, None, how)
        return call.holes.anything

    def _execute(self, sql: str) -> None:
        if self._sqlite_file:
            self._call.run(["sqlite3", self._sqlite_file, sql], via="python")
        else:
            self._call.run(["psql", "-c", sql], via="python")

    def _request(self, url: str, arguments: list[str]) -> str:
        holes = self._call.holes
        host = network.host_of(url) if "://" in url else "a server"
        sent = [secret for secret in holes.secrets("".join(arguments)) if not secret.is_token]
        self._call.send(holes.add(Hole("…", tuple(sent))), host)
        return holes.add(Hole(url, source=How.DOWNLOADED))


def _mode_among(arguments: list[str]) -> str:
    """The second argument may also be a keyword's value, such as an encoding."""
    second = word_at(arguments, 1)
    if re.fullmatch(r"[rwaxbt+]+", second):
        return second
    return "r"
