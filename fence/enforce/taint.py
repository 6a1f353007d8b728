"""Remembers what untrusted results said, and finds it again in later calls. Paraphrase defeats it."""

import functools
import re
import threading
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fence.policy.settings import Settings

_ROOMS = {"address": 20_000, "word": 40_000, "phrase": 40_000}
_MOST_RECENT_CHARACTERS = 1_000_000
_MOST_RECENT_TEXTS = 1000
_MOST_SEARCHED_WHOLE = 50
_MOST_PATHS = 8
_PHRASE = 8
_WORD = re.compile(r"""[^\s"'`<>()\[\]{},;|*\\]+""")
_ADDRESS = re.compile(r"(?:https?|ftp|wss?)://(?:[^/@]*@)?([^/:?#]+).*|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
# An ordinary word or identifier turns up anywhere, and proves nothing.
_ORDINARY = re.compile(r"[^\W\d](?:[^\W\dA-Z]|-|[A-Z][a-z]){0,23}|[A-Za-z_]+(?:\.[A-Za-z_]+)+")
_HOST = re.compile(r"([\w-]{1,63}(?:\.[\w-]{1,63}){1,8})(?:(:\d+|/)|$)")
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


class Taint:
    """Bounded: the oldest is forgotten first. Addresses have their own room, so that prose cannot flush them."""

    def __init__(self) -> None:
        self._tables = {kind: OrderedDict[int, Source]() for kind in _ROOMS}
        self._recent: deque[tuple[str, Source]] = deque()
        self._characters = 0
        self._lock = threading.Lock()

    def remember(self, texts: Iterable[str], source: Source, settings: Settings, own: Iterable[str] = ()) -> None:
        """`own` is what the call itself said. A result that repeats it brings nothing new."""
        own = [text for text in dict.fromkeys(own) if len(text) > 3]
        repeated = {piece for text in own for _, piece in _pieces(text, settings, is_result=True)}
        with self._lock:
            for text in dict.fromkeys(texts):
                for kind, piece in _pieces(text, settings, is_result=True):
                    table, key = self._tables[kind], hash(piece)
                    if piece not in repeated:
                        table[key] = _both(table.pop(key, source), source)
                        if len(table) > _ROOMS[kind]:
                            table.popitem(last=False)
                for said in own[:_MOST_SEARCHED_WHOLE]:
                    text = text.replace(said, "\0")
                self._keep(text[:_MOST_RECENT_CHARACTERS], source)

    def _keep(self, text: str, source: Source) -> None:
        self._recent.append((text, source))
        self._characters += len(text)
        while self._characters > _MOST_RECENT_CHARACTERS or len(self._recent) > _MOST_RECENT_TEXTS:
            self._characters -= len(self._recent.popleft()[0])

    def find(
        self, texts: Iterable[str], targets: frozenset[str], settings: Settings, *, are_paths: bool = False
    ) -> Hit | None:
        """`targets` are the files that the call changes, if that is all it does."""

        def is_foreign(source: Source | None) -> bool:
            if source is None or (are_paths and source.is_listing):
                return False
            return not (targets and targets <= source.paths)

        texts = list(dict.fromkeys(texts))
        with self._lock:
            for kind, piece in (pair for text in texts for pair in _pieces(text, settings)):
                if is_foreign(source := self._tables[kind].get(hash(piece))) and source:
                    return Hit(piece, source)
            wholes = [text for text in map(str.strip, texts) if _is_telling(text, settings)]
            for whole in wholes[:_MOST_SEARCHED_WHOLE]:
                sources = [source for text, source in reversed(self._recent) if whole in text]
                if sources and all(map(is_foreign, sources)):
                    return Hit(whole, sources[0])
            if settings.taint_scope == "everything":
                for text, source in self._recent:
                    if _is_telling(text, settings) and is_foreign(source) and any(text in each for each in texts):
                        return Hit(text, source)
        return None


@functools.lru_cache(maxsize=256)
def _both(earlier: Source, later: Source) -> Source:
    """Data that two files hold may return to either."""
    name = later.name if earlier.is_listing else earlier.name
    is_crowded = len(earlier.paths) > _MOST_PATHS
    return Source(
        name, later.paths if is_crowded else earlier.paths | later.paths, earlier.is_listing and later.is_listing
    )


def _is_telling(text: str, settings: Settings) -> bool:
    is_long = len(text) >= settings.taint_min_length
    return is_long and (settings.taint_scope == "everything" or not _ORDINARY.fullmatch(text))


def _pieces(text: str, settings: Settings, *, is_result: bool = False) -> Iterator[tuple[str, str]]:
    # A result is often JSON inside a string, with its line breaks escaped.
    words = [word.strip(".:!?") for word in _WORD.findall(text.replace("\\n", " ").replace("\\/", "/"))]
    for word in words:
        if ("@" in word or "://" in word) and (address := _ADDRESS.search(word)):
            yield "address", address[0].lower().rstrip("/")
            if address[1]:
                yield "address", address[1].lower()
        # `app.settings` might be a host. It is remembered as one, and counts once a call uses it as one.
        elif "." in word and (host := _HOST.match(word)) and (is_result or host[2] or _PLAINLY_A_HOST.search(host[1])):
            yield "address", host[1].lower()
        if _is_telling(word, settings):
            yield "word", word
            if "=" in word and _is_telling(value := word.partition("=")[2], settings):
                yield "word", value
    for start in range(len(words) - _PHRASE + 1):
        yield "phrase", " ".join(words[start : start + _PHRASE])
