"""Changes servers' command lines in JSON with comments, and leaves every other byte alone."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

Keys = tuple[str, ...]
Splice = tuple[int, int, str]
_TOKEN = re.compile(r'(?:[\s\ufeff]+|//[^\n]*|/\*.*?\*/)*+("(?:[^"\\\n]|\\.)*+"|[\w.+-]+|.|\Z)', re.DOTALL)


class Value(NamedTuple):
    start: int
    end: int
    content: Any
    """A dict or a list of values, or a scalar."""
    key_start: int = 0


def _value(token: re.Match[str], tokens: Iterator[re.Match[str]], text: str) -> Value:
    def fail(at: re.Match[str], problem: str) -> ValueError:
        return ValueError(f"{problem} on line {text.count(chr(10), 0, at.start(1)) + 1}")

    if token[1] not in ("{", "["):
        try:
            return Value(*token.span(1), json.loads(token[1]))
        except ValueError:
            raise fail(token, f"unexpected {token[1][:20]!r}" if token[1] else "it ends too soon") from None
    members: dict[Any, Value] = {}
    closing, current = "}" if token[1] == "{" else "]", next(tokens)
    while current[1] != closing:
        if closing == "]":
            members[len(members)] = _value(current, tokens, text)
        else:
            key = _value(current, tokens, text).content
            if not isinstance(key, str) or key in members or next(tokens)[1] != ":":
                raise fail(current, "a key is malformed or given twice")
            members[key] = _value(next(tokens), tokens, text)._replace(key_start=current.start(1))
        if (current := next(tokens))[1] == ",":
            current = next(tokens)
        elif current[1] != closing:
            raise fail(current, f"a comma or {closing} is missing")
    return Value(token.start(1), current.end(1), members if closing == "}" else list(members.values()))


def _parse(text: str) -> Value:
    tokens = _TOKEN.finditer(text)
    first = next(tokens)
    root = _value(first, tokens, text) if first[1] else Value(0, 0, {})
    if first[1] and next(tokens)[1]:
        raise ValueError("more follows its end")
    return root


def _plain(value: Value) -> Any:
    if isinstance(value.content, dict):
        return {key: _plain(each) for key, each in value.content.items()}
    return [_plain(each) for each in value.content] if isinstance(value.content, list) else value.content


def read(text: str) -> Any:
    return _plain(_parse(text))


def _spliced(text: str, splices: list[Splice]) -> str:
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _server(root: Value, keys: Keys) -> dict[str, Value]:
    for key in keys:
        root = root.content[key]
    return dict(root.content)


def _in_front(text: str, array: Value, items: Sequence[str]) -> Splice:
    if not array.content:
        return array.start + 1, array.start + 1, ", ".join(items)
    start = array.content[0].start
    margin = re.search(r"\r?\n[ \t]*\Z", text[array.start : start])
    return start, start, "".join(f"{item},{margin[0] if margin else ' '}" for item in items)


def prepend(text: str, prefixes: Mapping[Keys, Sequence[str]]) -> str:
    root, splices = _parse(text), []
    for keys, prefix in prefixes.items():
        server, words = _server(root, keys), [json.dumps(word, ensure_ascii=False) for word in prefix]
        command = server["command"]
        if isinstance(command.content, list):
            splices.append(_in_front(text, command, words))
            continue
        items = [*words[1:], text[command.start : command.end]]
        splices.append((command.start, command.end, words[0]))
        if "args" in server:
            splices.append(_in_front(text, server["args"], items))
        else:
            splices.append((command.key_start, command.key_start, f'"args": [{", ".join(items)}] , '))
    return _spliced(text, splices)


def strip(text: str, counts: Mapping[Keys, int]) -> str:
    """Takes so many words off the front of each command line."""
    root, splices = _parse(text), []
    for keys, count in counts.items():
        server = _server(root, keys)
        command = server["command"]
        if isinstance(command.content, list):
            splices.append((command.content[0].start, command.content[count].start, ""))
            continue
        args = server["args"]
        items, program = args.content, args.content[count - 1]
        splices.append((command.start, command.end, text[program.start : program.end]))
        if items[count:]:
            splices.append((items[0].start, items[count].start, ""))
        # The odd space marks a list that `prepend` added.
        elif text[args.end : command.key_start] == " , ":
            splices.append((args.key_start, command.key_start, ""))
        else:
            comma = re.match(r"\s*,", text[program.end : args.end])
            splices.append((items[0].start, program.end + (comma.end() if comma else 0), ""))
    return _spliced(text, splices)
