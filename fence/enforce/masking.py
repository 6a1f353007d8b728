"""Masks the secrets in a call's result, and says so."""

from functools import cached_property
from typing import NamedTuple

from fence.action import Kind
from fence.enforce.enforcer import Case
from fence.enforce.memory import Event, SessionMemory
from fence.facts import Read, Reveal, Stake, Tag
from fence.guard import facts_of
from fence.policy import subfolders
from fence.policy.engine import Engine
from fence.stakes import own_secrets
from fence.stakes.disk import real_text
from fence.stakes.preview import some
from fence.text.secrets import finding, masks, named, names
from fence.text.secrets.found import CUSTOM, NAMED, URL_PASSWORD, Found
from fence.text.wording import printable

_KEYS_OF_BYTES = ("data", "base64", "blob", "image_url", "url")
_LONGEST_WORD = 2000
_MOST_FILES_READ = 50
_MOST_JUDGED = 200
# These may be made up, and are not worth stopping a turn for.
_LESS_CERTAIN = (NAMED, URL_PASSWORD, CUSTOM, *finding.OFTEN_PUBLIC)
_FOR_THE_MODEL = (
    f"Fence has replaced secrets in this result with masks such as {masks.START}NAME]. The real values are unchanged. "
    'Use one without seeing it: let the program load it, or write "$NAME" after `source .env`. '
    "Never write a mask into a file; change only the lines around it."
)


class Told(NamedTuple):
    notice: str = ""
    context: str = ""


class Masker:
    """For one call's result."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._known = own_secrets.known_now(case.machine, case.settings.redact)
        self._verdicts: dict[tuple[str, str], bool] = {}
        self.found: dict[str, Found] = {}
        """By the words that name each in a message."""

    def masked(self, text: str, key: str = "") -> str:
        """`key` is the name under which the text stands in a structured result."""
        if key in _KEYS_OF_BYTES and len(text) > _LONGEST_WORD and " " not in text[:_LONGEST_WORD]:
            return text
        secrets = finding.find(text, self._known)
        if not secrets and len(text) < _LONGEST_WORD and names.names_a_secret(key) and named.is_plausible(key, text):
            secrets = [Found(0, len(text), NAMED, key)]
        secrets = [found for found in secrets if self._is_to_be_masked(found, text[found.start : found.end])]
        if not secrets:
            return text
        self.found.update((own_secrets.described(found, self._case.machine), found) for found in secrets)
        return masks.replaced(text, secrets)

    def _is_to_be_masked(self, found: Found, value: str) -> bool:
        if (found.kind, value) not in self._verdicts:
            self._verdicts[found.kind, value] = len(self._verdicts) > _MOST_JUDGED or self._rules_object(found, value)
        return self._verdicts[found.kind, value]

    def _rules_object(self, found: Found, value: str) -> bool:
        case = self._case
        shows_one_file = case.call.action.kind is Kind.FILE_READ and len(self._files_read) == 1
        paths = [path for path, text in self._files_read.items() if shows_one_file or value in text]
        fact = Reveal(found.kind, Stake.of(Tag.SECRET), paths=tuple(paths or filter(None, [found.origin])))
        scopes = subfolders.scopes(case.policy, case.machine, case.call.action.cwd, [fact])
        engines = [Engine(scope.policy, case.machine, case.call.action, [fact]) for scope in scopes if scope.facts]
        return any(engine.has_an_objection_to(fact) for engine in engines)

    @cached_property
    def _files_read(self) -> dict[str, str]:
        """With their texts. Only a result that holds a secret is worth following its call again."""
        paths: list[str] = []
        for action in self._case.call.actions:
            facts, _ = facts_of(action, self._case.machine, follows_reads=True)
            paths += [path for fact in facts if isinstance(fact, Read) for path in fact.paths]
        return {path: real_text(path) or "" for path in list(dict.fromkeys(paths))[:_MOST_FILES_READ]}

    def tell_of_masks(self) -> Told:
        """The person hears of each secret once in a session, and the model hears once what a mask is."""
        memory = self._case.memory
        earlier = list(memory.entries(Event.MASKED)) if memory else []
        is_unseen = self._case.call.labels.is_unseen
        told = {name for entry in earlier for name in entry.get("names", ())}
        new = [name for name in self.found if name not in told]
        notice = ""
        if new:
            notice = printable(f"Fence masked {some(new)} in what the model reads.")
        is_explained = any(not entry.get("is_unseen") for entry in earlier)
        if memory and (new or not (is_explained or is_unseen)):
            memory.note(Event.MASKED, names=new, notice=is_unseen and notice, is_unseen=is_unseen)
        return Told(notice, "" if is_explained and not is_unseen else _FOR_THE_MODEL)

    def tell_of_exposure(self, cause: str, *, can_hold_back: bool) -> Told:
        """Once the model has seen a secret, there is nothing more to say about it."""
        case = self._case
        earlier = case.memory.entries(Event.EXPOSED) if case.memory else ()
        seen = {name for entry in earlier if "holds_back" not in entry for name in entry.get("names", ())}
        new = [name for name in self.found if name not in seen]
        if not new:
            return Told()
        notice = printable(f"Fence could not mask {some(new)}: {cause}. Rotate any secret that the model has seen.")
        if case.memory:
            is_certain = any(self.found[name].kind not in _LESS_CERTAIN for name in new)
            own_calls = [call for call in case.memory.ended_calls if call.start.get("key") == case.key]
            is_approved = any(call.start.get("is_asked") for call in own_calls)
            holds_back = can_hold_back and is_certain and not is_approved and case.key
            case.memory.note(
                Event.EXPOSED, names=new, notice=case.call.labels.is_unseen and notice, holds_back=holds_back
            )
        return Told(notice, f"This output holds {some(new)}. Do not repeat or use what you have seen of it.")


def reason_to_hold_back(memory: SessionMemory, keys: list[str]) -> str:
    """Why the results of these calls should not go to the model. Empty if they may."""
    held = [entry for entry in memory.entries(Event.EXPOSED) if entry.get("holds_back") in keys]
    if not held:
        return ""
    secrets = some([name for entry in held for name in entry["names"]])
    return printable(
        f"Fence stopped the turn before the model could read {secrets}. Your next prompt would send it, "
        "so first use /rewind or /clear, or else rotate the secret."
    )


def untold(memory: SessionMemory) -> list[str]:
    """What was said since the last turn's end in a subagent's calls, where the person does not see it."""
    notices: list[str] = []
    for entry in memory.entries(Event.MASKED, Event.EXPOSED, Event.SUMMARY):
        if entry["event"] == Event.SUMMARY:
            notices = []
        elif entry.get("notice"):
            notices.append(entry["notice"])
    return notices
