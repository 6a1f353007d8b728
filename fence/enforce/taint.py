"""Remembers what untrusted results said, and finds it again in later calls. Paraphrase defeats it."""

import functools
import re
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fence.policy.settings import Settings

# A text is remembered as pieces of three kinds. This is how many of each kind are kept.
_MOST_PIECES = {"address": 20_000, "word": 40_000, "phrase": 40_000}
_MOST_RECENT_CHARACTERS = 1_000_000
_MOST_RECENT_TEXTS = 1000
_MOST_SEARCHED_WHOLE = 50
_MOST_PATHS = 8
_WORDS_IN_A_PHRASE = 8
_SHORTEST_OWN_TEXT = 4
_WORD = re.compile(r"""[^\s"'`<>()\[\]{},;|*\\]+""")
_URL = r"(?:https?|ftp|wss?)://(?:[^/@]*@)?(?P<host>[^/:?#]+).*"
_EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
_ADDRESS = re.compile(f"{_URL}|{_EMAIL}")
# An ordinary word or identifier turns up anywhere, and proves nothing.
_ORDINARY = re.compile(r"[^\W\d](?:[^\W\dA-Z]|-|[A-Z][a-z]){0,23}|[A-Za-z_]+(?:\.[A-Za-z_]+)+")
_HOST = re.compile(r"(?P<host>[\w-]{1,63}(?:\.[\w-]{1,63}){1,8})(?:(?P<port_or_path>:\d+|/)|$)")
_PLAINLY_A_HOST = re.compile(r"\.(?:com|net|org|io|dev|ru|cn|xyz|example|invalid)$|^(?:\d{1,3}\.){3}\d{1,3}$")


class Source(NamedTuple):
    name: str
    paths: frozenset[str] = frozenset()
    """The files that were read, to which their own content may return."""
    is_listing: bool = False
    """It only named files that are here, and using those names as paths is what a listing is for."""


class Hit(NamedTuple):
    data: str
    source: Source


_IsForeign = Callable[[Source], bool]
"""Does data from this source count against the call at hand?"""


class Taint:
    """When it is full, the oldest is forgotten. Addresses have their own table, so that prose cannot push them out."""

    def __init__(self) -> None:
        self._tables = {kind: OrderedDict[int, Source]() for kind in _MOST_PIECES}
        """For each kind of piece, the source of each piece by its hash."""
        self._recent: deque[tuple[str, Source]] = deque()
        """The last results, whole."""
        self._characters = 0
        self._lock = threading.Lock()

    def remember(self, texts: Iterable[str], source: Source, settings: Settings, own: Iterable[str] = ()) -> None:
        """`own` is what the call itself said. A result that repeats it brings nothing new."""
        own_texts = [text for text in dict.fromkeys(own) if len(text) >= _SHORTEST_OWN_TEXT]
        own_pieces = {piece for text in own_texts for _, piece in pieces(text, settings, is_result=True)}
        with self._lock:
            for text in dict.fromkeys(texts):
                self._keep_pieces(pieces(text, settings, is_result=True), source, own_pieces)
                self._keep_whole(text, source, own_texts)

    def _keep_pieces(self, found: Iterable[tuple[str, str]], source: Source, own_pieces: set[str]) -> None:
        for kind, piece in found:
            if piece in own_pieces:
                continue
            table = self._tables[kind]
            key = hash(piece)
            # Taking it out and putting it back makes it the newest.
            earlier = table.pop(key, source)
            table[key] = _merged(earlier, source)
            if len(table) > _MOST_PIECES[kind]:
                table.popitem(last=False)

    def _keep_whole(self, text: str, source: Source, own_texts: list[str]) -> None:
        for own in own_texts[:_MOST_SEARCHED_WHOLE]:
            text = text.replace(own, "\0")
        text = text[:_MOST_RECENT_CHARACTERS]
        self._recent.append((text, source))
        self._characters += len(text)
        while self._characters > _MOST_RECENT_CHARACTERS or len(self._recent) > _MOST_RECENT_TEXTS:
            oldest, _ = self._recent.popleft()
            self._characters -= len(oldest)

    def find(
        self, texts: Iterable[str], targets: frozenset[str], settings: Settings, *, are_paths: bool = False
    ) -> Hit | None:
        """`targets` are the files that the call changes, if that is all it does."""

        def is_foreign(source: Source) -> bool:
            if are_paths and source.is_listing:
                return False
            goes_back_to_its_file = bool(targets) and targets <= source.paths
            return not goes_back_to_its_file

        distinct = list(dict.fromkeys(texts))
        with self._lock:
            if hit := self._find_a_piece(distinct, settings, is_foreign):
                return hit
            if hit := self._find_a_text_in_a_result(distinct, settings, is_foreign):
                return hit
            if settings.taint_scope == "everything":
                return self._find_a_result_in_a_text(distinct, settings, is_foreign)
        return None

    def _find_a_piece(self, texts: list[str], settings: Settings, is_foreign: _IsForeign) -> Hit | None:
        for text in texts:
            for kind, piece in pieces(text, settings):
                source = self._tables[kind].get(hash(piece))
                if source is not None and is_foreign(source):
                    return Hit(piece, source)
        return None

    def _find_a_text_in_a_result(self, texts: list[str], settings: Settings, is_foreign: _IsForeign) -> Hit | None:
        distinctive = [text for text in map(str.strip, texts) if _is_distinctive(text, settings)]
        for text in distinctive[:_MOST_SEARCHED_WHOLE]:
            sources = [source for result, source in reversed(self._recent) if text in result]
            if sources and all(is_foreign(source) for source in sources):
                return Hit(text, sources[0])
        return None

    def _find_a_result_in_a_text(self, texts: list[str], settings: Settings, is_foreign: _IsForeign) -> Hit | None:
        for result, source in self._recent:
            if _is_distinctive(result, settings) and is_foreign(source) and any(result in text for text in texts):
                return Hit(result, source)
        return None


@functools.lru_cache(maxsize=256)
def _merged(earlier: Source, later: Source) -> Source:
    """Data that two files hold may return to either."""
    name = later.name if earlier.is_listing else earlier.name
    paths = later.paths
    if len(earlier.paths) <= _MOST_PATHS:
        paths = earlier.paths | later.paths
    return Source(name, paths, is_listing=earlier.is_listing and later.is_listing)


def _is_distinctive(text: str, settings: Settings) -> bool:
    if len(text) < settings.taint_min_length:
        return False
    return settings.taint_scope == "everything" or not _ORDINARY.fullmatch(text)


def pieces(text: str, settings: Settings, *, is_result: bool = False) -> Iterator[tuple[str, str]]:
    """The addresses, distinctive words and phrases in a text, each after its kind."""
    # A result is often JSON inside a string, with its line breaks escaped.
    unescaped = text.replace("\\n", " ").replace("\\/", "/")
    words = [word.strip(".:!?") for word in _WORD.findall(unescaped)]
    for word in words:
        may_be_an_address = "@" in word or "://" in word
        if may_be_an_address and (address := _ADDRESS.search(word)):
            yield "address", address[0].lower().rstrip("/")
            if address["host"]:
                yield "address", address["host"].lower()
        elif "." in word and (host := _host_in(word, is_result=is_result)):
            yield "address", host
        if _is_distinctive(word, settings):
            yield "word", word
            if "=" in word:
                value = word.partition("=")[2]
                if _is_distinctive(value, settings):
                    yield "word", value
    for start in range(len(words) - _WORDS_IN_A_PHRASE + 1):
        yield "phrase", " ".join(words[start : start + _WORDS_IN_A_PHRASE])


def _host_in(word: str, *, is_result: bool) -> str | None:
    """`app.settings` might be a host. It is remembered as one, and counts once a call plainly uses it as one."""
    found = _HOST.match(word)
    if found is None:
        return None
    if is_result or found["port_or_path"] or _PLAINLY_A_HOST.search(found["host"]):
        return found["host"].lower()
    return None
