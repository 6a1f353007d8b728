"""Regular expressions, with which scripts pick files. RE2 tries them, so none can take long."""

import re
from typing import Any

from fence.programs.code.values import LONGEST_TEXT, Model, Use, Value
from fence.shell.holes import is_literal

_LONGEST_SEARCHED = 1000


class Pattern(Model):
    def __init__(self, source: str, *, ignores_case: bool, replaces_all: bool = True) -> None:
        # RE2 cannot look ahead. At the end of a pattern, a group that is put back does the same.
        source = re.sub(r"\(\?=([^()]*)\)$", r"(?P<ahead>\1)", source)
        self._source = f"(?i){source}" if ignores_case else source
        self._replaces_all = replaces_all

    def call(self, use: Use) -> Value:
        text = use.text(1 if use.name == "sub" else 0)
        is_plain = is_literal(text + self._source) and len(text) <= _LONGEST_SEARCHED and text.isprintable()
        compiled = self._compiled() if is_plain else None
        if compiled is None:
            return use.unknown(legible=use.name == "sub" and not use.reader.language.is_python)
        use.reader.steps += 10
        if use.name == "sub":
            new = use.at(0)
            if not isinstance(new, str) or "$" in new or "\\" in new or len(new) > _LONGEST_SEARCHED:
                return use.unknown()
            count = 0 if self._replaces_all else 1
            replaced = compiled.sub(lambda found: new + (found.groupdict().get("ahead") or ""), text, count)
            return str(replaced)[:LONGEST_TEXT]
        if use.name not in ("test", "exec", "search", "match", "fullmatch"):
            return use.unknown()
        found = getattr(compiled, use.name, compiled.search)(text)
        if use.name == "test":
            return found is not None
        return [found.group(), *found.groups()] if found else None

    def _compiled(self) -> Any:
        import re2

        options = re2.Options()
        options.log_errors = False
        try:
            return re2.compile(self._source, options)
        except (re2.error, UnicodeError):
            return None
