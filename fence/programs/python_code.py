"""Reads Python code with `ast`, and follows the values that reach its dangerous calls."""

import ast
import os
import re

from fence.facts import Execute, How, Kill, Unknown
from fence.programs import credentials, network, python_syntax
from fence.shell import files, globs
from fence.shell.call import Call
from fence.shell.holes import ANY_CHARACTER, STAR, Hole, as_written, is_literal
from fence.shell.state import Sink, join
from fence.stakes.disk import Shape

Value = str | list[str]
_SAME_VALUE = {"str", "fspath", "abspath", "realpath", "normpath", "resolve", "absolute", "as_posix", "list", "sorted"}
_SAME_VALUE |= {"strip", "rstrip", "decode", "encode", "read", "readlines", "splitlines", "dict", "items", "values"}
_KEEPS_SECRETS = {"dumps", "load", "loads", "b64encode", "repr", "format", "hex", "safe_load", "replace"}
_SPAWNS = re.compile(r"os\.(?:system|popen)|subprocess\.(?:run|call|check_\w+|Popen|get\w*output)|pty\.spawn")
_REQUESTS = re.compile(r"(?:requests|httpx)\.(?:get|post|put|patch)|.*\b(?:urlopen|Request)")
_DELETING_CALL = re.compile(r"\b(rmtree|os\.remove|unlink)\s*\(")
# Such an escape would turn into one of the characters that stand for holes.
_ESCAPED_PRIVATE_USE = re.compile(r"\\U00(?:0[fF]|10)[0-9a-fA-F]{4}")
_MOST_ROUNDS = 100


def follow(call: Call, code: str, argv: list[str]) -> None:
    # The wildcard still finds a file with that character in its name.
    program = python_syntax.read(_ESCAPED_PRIVATE_USE.sub(ANY_CHARACTER, as_written(code)))
    _Reader(call, argv).block(program.statements)
    for piece in program.unread:
        if named := _DELETING_CALL.search(piece):
            summary = f"Some of this Python cannot be read, and it calls {named[1]}."
            call.emit(Unknown, piece[:200], How.SYNTAX, summary=summary)
    call.finish(None)


def _tested_name(test: ast.expr) -> str | None:
    """The glob for the names that pass a simple test."""
    match test:
        case ast.Call(func=ast.Attribute(attr="endswith"), args=[ast.Constant(value=str(ending))]):
            return STAR + ending
        case ast.Call(func=ast.Attribute(attr="startswith"), args=[ast.Constant(value=str(start))]):
            return start + STAR
        case ast.Compare(ops=[ast.Eq()], comparators=[ast.Constant(value=str(text))]):
            return STAR + text if getattr(test.left, "attr", "") == "suffix" else text
        case ast.BoolOp(op=ast.And()):
            return next(filter(None, map(_tested_name, test.values)), None)
    return None


class _Reader:
    def __init__(self, call: Call, argv: list[str]) -> None:
        self.call = call
        self.values: dict[str, Value] = {"sys.argv": argv}
        self.imported: dict[str, str] = {}
        self.functions: dict[str, ast.FunctionDef | ast.AsyncFunctionDef] = {}
        self.entered: list[str] = []
        self.sqlite_file = ""
        self.files_read: set[str] = set()

    def unknown(self, node: ast.AST, made_from: str = "", *, legible: bool = False) -> str:
        label = f"<{node.id}>" if isinstance(node, ast.Name) else "<a computed value>"
        return self.call.holes.blend(label, made_from, legible=legible)

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.call.walk.spend(1)
            self.statement(statement)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Import():
                self.imported.update({alias.asname: alias.name for alias in node.names if alias.asname})
            case ast.ImportFrom():
                self.imported.update({a.asname or a.name: f"{node.module}.{a.name}" for a in node.names})
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.functions[node.name] = node
            case ast.Assign():
                value = self.value(node.value)
                for target in node.targets:
                    self.bind(target, value)
            case ast.For():
                self.loop(node.target, node.iter, node.body)
            case ast.With():
                for item in node.items:
                    self.bind(item.optional_vars, self.value(item.context_expr))
                self.block(node.body)
            case ast.While(test=ast.Constant(value=True | 1), body=[ast.Expr(ast.Call() as only)]) if (
                self.name(only.func) == "os.fork"
            ):
                self.call.emit(Kill, "os.fork", How.FORK_BOMB, summary="Starts copies of itself without end.")
            case _:
                self.children(node)

    def children(self, node: ast.AST) -> str:
        texts = []
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt):
                self.statement(child)
            else:
                texts.append(self.text(child) if isinstance(child, ast.expr) else self.children(child))
        return "".join(texts)

    def bind(self, target: ast.expr | None, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.values[target.id] = value
        for inner in target.elts if isinstance(target, ast.Tuple) else ():
            self.bind(inner, self.unknown(inner))

    def loop(self, target: ast.expr, source: ast.expr, body: list[ast.stmt]) -> None:
        if isinstance(source, ast.Call) and self.name(source.func) == "os.walk" and isinstance(target, ast.Tuple):
            top = self.text(source.args[0]) if source.args else "."
            values: list[Value] = [f"{top}/{STAR * 2}", [STAR], [STAR]]
            for name, value in zip(target.elts, values, strict=False):
                self.bind(name, value)
            self.block(body)
            return
        items = self.value(source)
        tests = [statement.test for statement in body if isinstance(statement, ast.If)]
        for item in items[:_MOST_ROUNDS] if isinstance(items, list) else [self.unknown(target, items, legible=True)]:
            if tests and item.endswith(STAR):
                # A test picks some of a folder's entries, not the whole folder.
                pattern = _tested_name(tests[0]) if len(body) == 1 else None
                item = item[:-1] + pattern if pattern else self.unknown(target)
            self.bind(target, item)
            self.block(body)
            if self.call.walk.is_exhausted(self.call.frame):
                break

    def name(self, node: ast.expr) -> str:
        match node:
            case ast.Name():
                return self.imported.get(node.id, node.id)
            case ast.Attribute():
                return f"{self.name(node.value)}.{node.attr}"
            case ast.Call(func=ast.Name(id="__import__"), args=[ast.Constant(value=str(module))]):
                return module
        return "?"

    def text(self, node: ast.expr) -> str:
        value = self.value(node)
        return value if isinstance(value, str) else self.unknown(node, "".join(value), legible=True)

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value=str(text)):
                return text
            case ast.Name() | ast.Attribute() if self.name(node) in self.values:
                return self.values[self.name(node)]
            case ast.Name() | ast.Attribute() if self.name(node) == "os.environ":
                return credentials.environment(self.call)
            case ast.Attribute(attr="stdin"):
                return self.call.input() or ""
            case ast.Attribute(attr="parent") if is_literal(inner := self.text(node.value)):
                return os.path.dirname(self.call.path(inner))
            case ast.Attribute(attr="text" | "content" | "stdout"):
                return self.text(node.value)
            case ast.List() | ast.Tuple():
                return [self.text(item) for item in node.elts]
            case ast.JoinedStr():
                return "".join(map(self.text, node.values))
            case ast.FormattedValue():
                return self.text(node.value)
            case ast.BinOp(op=ast.Add() | ast.Div()):
                left, right = self.text(node.left), self.text(node.right)
                return (left + right if isinstance(node.op, ast.Add) else os.path.join(left, right))[:100_000]
            case ast.Subscript(slice=ast.Constant(value=str(key))) if self.name(node.value) == "os.environ":
                return self.variable(key)
            case ast.Subscript(slice=ast.Constant(value=int(index))):
                items = self.value(node.value)
                return items[index] if isinstance(items, list) and index < len(items) else self.unknown(node)
            case ast.ListComp(generators=[each]) | ast.GeneratorExp(generators=[each]):
                body: ast.stmt = ast.Expr(node.elt)
                self.loop(each.target, each.iter, [ast.If(each.ifs[0], [body], [])] if each.ifs else [body])
                return self.unknown(node)
            case ast.Dict():
                return self.unknown(node, self.children(node), legible=True)
            case ast.Call():
                return self.called(node)
        return self.unknown(node, self.children(node))

    def variable(self, name: str) -> str:
        return self.call.variable(name) or self.call.holes.add(Hole(f"${name}", unset=True))

    def called(self, node: ast.Call) -> Value:
        name = self.name(node.func)
        values = [self.value(argument) for argument in node.args]
        keywords = {keyword.arg: self.text(keyword.value) for keyword in node.keywords}
        if name in self.functions and name not in self.entered and self.call.walk.may_enter(self.call.frame):
            function = self.functions[name]
            given = dict(zip((parameter.arg for parameter in function.args.args), values, strict=False))
            self.values.update(
                {p.arg: given.get(p.arg, keywords.get(p.arg, self.unknown(node))) for p in function.args.args}
            )
            self.entered.append(name)
            self.block(function.body)
            self.entered.pop()
            return self.unknown(node)
        if _SPAWNS.fullmatch(name) and values:
            captures = name.endswith(("output", "popen")) or "capture_output" in keywords or "stdout" in keywords
            return self.unknown(node, self.spawn(values[0], keywords.get("cwd"), captures=captures), legible=True)
        texts = [value if isinstance(value, str) else self.unknown(node, "".join(value)) for value in values]
        texts += keywords.values()
        owner = node.func.value if isinstance(node.func, ast.Attribute) else None
        root = name.partition(".")[0]
        is_method = owner is not None and (root == "?" or root in self.values) and name != "Path.home"
        if owner is not None and is_method:
            texts.insert(0, self.text(owner))
            name = "." + name.rpartition(".")[2]
        first = values[0] if values and not is_method else texts[0] if texts else ""
        if name.rpartition(".")[2] in _SAME_VALUE and texts:
            return first
        result = self.builds_path(name, texts)
        result = self.has_effect(name, texts) if result is None else result
        if result is None:
            return self.unknown(node, "".join(texts), legible=name.rpartition(".")[2] in _KEEPS_SECRETS)
        return result

    def spawn(self, command: Value, cwd: str | None, *, captures: bool) -> str:
        """Returns the command's output, if the code takes it rather than letting it be shown."""
        call = self.call
        frame, printed = call.frame, call.state.output
        if captures:
            call.frame = frame._replace(sink=Sink.CAPTURED)
        if isinstance(command, list):
            call.run(command, cwd=cwd, via="python", stdin="")
        else:
            call.shell(command, cwd=cwd, via="python", stdin="")
        call.state = join(call.holes, *call.result) or call.state
        call.frame, call.if_failed, output = frame, None, call.state.output[len(printed) :]
        if captures:
            call.state = call.state._replace(output=printed)
        return output

    def builds_path(self, name: str, texts: list[str]) -> Value | None:
        call, short = self.call, name.rpartition(".")[2]
        home = call.variable("HOME") or call.machine.home
        if name.endswith("Path.home"):
            return home
        if name.endswith("Path.cwd") or name == "os.getcwd" or (short == "Path" and not texts):
            return call.state.cwd
        if name in ("tempfile.mkdtemp", "tempfile.TemporaryDirectory", "tempfile.gettempdir"):
            return "/tmp" if short == "gettempdir" else f"/tmp/tmp{call.walk.fresh_number()}"
        if not texts:
            return None
        if short in ("Path", "joinpath") or name == "os.path.join":
            return os.path.join(*texts)
        if short == "expanduser":
            return re.sub(r"^~(?=/|$)", lambda _: home, texts[0])
        if name in ("os.getenv", "os.environ.get"):
            return call.variable(texts[0]) or (texts[1] if texts[1:] else self.variable(texts[0]))
        if name == "os.path.dirname" and is_literal(texts[0]):
            return os.path.dirname(texts[0])
        if name in ("glob.glob", "glob.iglob", ".glob", ".rglob"):
            *folder, pattern = texts[: 2 if name.startswith(".") else 1]
            return [os.path.join(*folder, globs.activate(("**/" if short == "rglob" else "") + pattern))]
        return {"iterdir": [f"{texts[0]}/{STAR}"], "listdir": [STAR]}.get(short)

    def has_effect(self, name: str, texts: list[str]) -> Value | None:
        call, first = self.call, texts[0] if texts else ""
        match name:
            case "shutil.rmtree" | "os.remove" | "os.unlink" | ".unlink":
                files.delete(call, first, recursive=name == "shutil.rmtree")
            case "shutil.move" | "os.rename" | "os.replace" | ".rename":
                call.run(["mv", "--", *texts[:2]])
            case "shutil.copy" | "shutil.copy2" | "shutil.copyfile" | "shutil.copytree":
                call.run(["cp", "-r", "--", *texts[:2]])
            case "os.chdir":
                call.state = call.state._replace(cwd=call.path(first))
            case "open" | "io.open" | ".open" | ".read_text" | ".read_bytes" | ".write_text" | ".write_bytes":
                mode = next((text for text in texts[1:2] if re.fullmatch(r"[rwaxbt+]+", text)), "r")
                return self.opened(first, "w" if name.startswith(".write") else mode)
            case "print" | "pprint.pprint" | "sys.stdout.write":
                call.print(call.holes.blend("<printed>", "".join(texts)) + "\n")
            case "exec" | "eval":
                call.executes_unseen(first)
            case "base64.b64decode" | "bytes.fromhex":
                return call.holes.add(Hole("<decoded text>", source=How.DECODED))
            case "os.dup2" if self.values.get("connected"):
                call.emit(Execute, "a socket", How.SOCKET, summary="Attaches a shell to a socket.")
            case "dotenv.dotenv_values":
                return call.holes.blend("<settings>", files.read(call, first or ".env"))
            case "dotenv.load_dotenv":
                credentials.source_settings(call, first or ".env")
            case "sqlite3.connect":
                self.sqlite_file = first
            case ".execute" | ".executescript" if texts[1:]:
                client = ["sqlite3", self.sqlite_file] if self.sqlite_file else ["psql", "-c"]
                call.run([*client, texts[1]], via="python")
            case ".connect":
                self.values["connected"] = "yes"
            case _ if _REQUESTS.fullmatch(name):
                host = network.host_of(first) if "://" in first else "a server"
                sent = [secret for secret in call.holes.secrets("".join(texts)) if not secret.is_token]
                call.send(call.holes.add(Hole("…", tuple(sent))), host)
                return call.holes.add(Hole(first, source=How.DOWNLOADED))
        return None

    def opened(self, path: str, mode: str) -> str:
        if mode.strip("bt") == "r":
            self.files_read.add(path)
            return self.call.holes.blend("<a file>", files.read(self.call, path))
        how = How.APPEND if "a" in mode else How.EDIT if path in self.files_read or "r" in mode else How.REPLACE
        if "x" not in mode or self.call.shape(path) is Shape.MISSING:
            files.write(self.call, path, None, how)
        return self.call.holes.anything
