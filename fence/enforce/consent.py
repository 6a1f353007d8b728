"""What a yes goes on covering in one agent session: only a repeat that loses nothing new."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import replace

from fence.enforce.memory import Event, SessionMemory
from fence.facts import ChangeMode, Execute, Fact, How, Install, Persist, Read, Send, Tag
from fence.policy.pack import by_meaning
from fence.programs import spelling
from fence.stakes import secrets
from fence.stakes.disk import real_text
from fence.verdict import APPROVED_BEFORE, Decision, Finding, Verdict, by_severity

_DIGEST_LENGTH = 24
_AN_ADDRESS = re.compile(r"(?:https?://)?[\w.-]+\.\w+(?::\d+)?(?:/[^\s$…`]*)?")


def asked_for(verdict: Verdict) -> list[str]:
    """What a yes to this verdict would approve, as digests."""
    asks = [finding for finding in verdict.findings if finding.decision is Decision.ASK]
    return sorted({digest for finding in asks for digest in _digests(finding)})


def with_earlier_ones(verdict: Verdict, memory: SessionMemory) -> Verdict:
    """Lifts each ask that the person has said yes to before."""
    if verdict.decision is not Decision.ASK or not asked_for(verdict):
        return verdict
    approvals = [*memory.entries(Event.YES), *(call.start for call in memory.ended_calls)]
    approved = {digest for entry in approvals for digest in entry.get("approves", ())}
    findings = []
    for finding in verdict.findings:
        needed = _digests(finding)
        if finding.decision is Decision.ASK and needed and approved.issuperset(needed):
            findings.append(finding._replace(decision=Decision.ALLOW, code=APPROVED_BEFORE))
        else:
            findings.append(finding)
    return replace(verdict, findings=by_severity(findings))


def address_of(fact: Fact) -> str | None:
    """Where the code comes from that a fact runs or installs, if that is known."""
    if isinstance(fact, Execute) and How.DOWNLOADED in fact.how and _AN_ADDRESS.fullmatch(fact.subject):
        return fact.subject
    if isinstance(fact, Install) and fact.run and not fact.run.unknown_words:
        return fact.subject
    return None


def _digests(finding: Finding) -> list[str]:
    """None at all if each repeat needs its own yes."""
    fact = finding.fact
    about = [by_meaning(finding.rule), fact.does, fact.host]
    texts = [json.dumps([*about, part]) for part in _parts_of(fact)]
    return [hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH] for text in texts]


def _parts_of(fact: Fact) -> Iterator[object]:
    run = fact.run
    if isinstance(fact, Read) and Tag.SECRET in fact.stake.tags:
        yield from _secrets_in(fact)
    elif address := address_of(fact):
        yield address
    elif isinstance(fact, Send) and How.TO_GIT in fact.how:
        yield fact.subject
    elif run is None or run.unknown_words:
        return
    elif isinstance(fact, ChangeMode):
        yield [fact.paths, sorted(fact.how)]
    elif isinstance(fact, Persist) and fact.subject in run.words:
        yield spelling.sorted_out(run.program, run.words)
    elif isinstance(fact, Send) and Tag.SECRET in fact.stake.tags:
        command = [run.cwd, spelling.sorted_out(run.program, run.words)]
        yield from ([command, secret] for secret in _secrets_in(fact))


def _secrets_in(fact: Fact) -> Iterator[object]:
    """A secret that is added to the file later is new, but a changed port is not."""
    yield fact.paths or fact.subject
    for path in fact.paths:
        if (fact.run and fact.run.host) or path.startswith("/proc/"):
            continue
        text = real_text(path) or ""
        lines = () if Tag.KEY in fact.stake.tags else secrets.secret_lines(text)
        yield from ([path, secret] for secret in lines or [text])
