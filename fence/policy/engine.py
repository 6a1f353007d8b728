"""Facts to findings. Every matching rule is kept, and the most severe wins."""

import datetime
import os
from collections.abc import Iterator, Sequence

from fence.action import Action, Kind
from fence.facts import CallTool, Fact, Invocation, Run
from fence.policy import patterns
from fence.policy.layers import DEFAULT_RULE, Default, Layer, Policy
from fence.policy.matching import Scene, only_touches
from fence.policy.pack import Exemption, Rule
from fence.redaction import redact
from fence.stakes.machine import Machine
from fence.stakes.paths import within
from fence.verdict import Decision, Finding

GUARD_FAILED = "guard_failed"


class Engine:
    def __init__(self, policy: Policy, machine: Machine, action: Action, facts: Sequence[Fact]) -> None:
        self.policy, self.machine, self.action, self.facts = policy, machine, action, facts
        self.failures: list[str] = []
        self._answers: dict[int, bool] = {}
        self._scenes: dict[str | None, Scene] = {}

    def findings(self) -> Iterator[Finding]:
        guarded: set[int] = set()
        for fact in self.facts:
            for rule, effect, layer in self.policy.by_kind[fact.does]:
                if self._matches(rule, layer, fact):
                    finding = Finding(rule.id, effect, rule.message, fact, rule.instead, layer.name)
                    if rule.require and id(rule) not in guarded:
                        guarded.add(id(rule))
                        yield from self._guard(rule, layer, finding)
                    yield from self.lifted(finding)
        for default in self.policy.defaults:
            message = f"No rule of the {default.layer.name} allows this, and its default is {default.effect}."
            for fact in self._not_exempt(default):
                yield from self.lifted(
                    Finding(
                        DEFAULT_RULE, default.effect, message, fact, "", default.layer.name, code="default_decision"
                    )
                )

    def _guard(self, rule: Rule, layer: Layer, finding: Finding) -> Iterator[Finding]:
        from fence.policy import guards

        try:
            violation = guards.violation(rule.require, self._scene(layer))
        except Exception as error:
            self._note_failure(rule, error)
            violation = "What the rule requires could not be checked."
        if violation:
            message = redact(violation, self.policy.settings.redact)
            yield from self.lifted(finding._replace(decision=Decision.DENY, message=message, code=GUARD_FAILED))

    def denies_by_name(self) -> bool:
        """Is this tool denied, whatever its arguments?"""
        fact, lifted = CallTool(self.action.subject), {exemption.rule for exemption, _ in self.policy.exemptions}

        def answers(rule: Rule, layer: Layer) -> set[bool | None]:
            return {match.holds_by_name(fact, self._scene(layer)) for match in rule.matches}

        return any(
            effect is Decision.DENY and rule.id not in lifted and True in answers(rule, layer)
            for rule, effect, layer in self.policy.by_kind[fact.does]
        ) or any(
            effect is Decision.DENY
            and DEFAULT_RULE not in lifted
            and all(answers(rule, layer) == {False} for rule in exempting)
            for effect, layer, exempting in self.policy.defaults
        )

    def _scene(self, layer: Layer) -> Scene:
        if layer.base not in self._scenes:
            base, secrets = layer.base or self.machine.workspace or self.machine.started_in, self.policy.settings.redact
            self._scenes[layer.base] = Scene(self.action, self.machine, self.facts, base, self._answers, secrets)
        return self._scenes[layer.base]

    def _matches(self, rule: Rule, layer: Layer, fact: Fact) -> bool:
        scene = self._scene(layer)
        try:
            return any(match.holds(fact, scene) for match in rule.matches)
        # One rule's fault must leave the other findings standing.
        except Exception as error:
            self._note_failure(rule, error)
            return False

    def _note_failure(self, rule: Rule, error: Exception) -> None:
        self.failures.append(f"the rule {rule.id} could not be applied ({type(error).__name__}: {error})")

    def lifted(self, finding: Finding) -> Iterator[Finding]:
        """The finding after any exception; nothing if it is less than a deny in a branch that cannot run."""
        if not finding.fact.reached and finding.decision is not Decision.DENY:
            return
        for exemption, layer in self.policy.exemptions:
            if exemption.lifts(finding) and self._covers(exemption, layer, finding.fact):
                yield finding._replace(decision=Decision.ALLOW, excepted_by=layer.name)
                return
        yield finding

    def _covers(self, exemption: Exemption, layer: Layer, fact: Fact) -> bool:
        if exemption.until and exemption.until <= datetime.datetime.now(datetime.UTC):
            return False
        scene, text = self._scene(layer), self.action.subject.strip()
        if exemption.folder:
            folder = exemption.folder.replace("~", self.machine.home, exemption.folder.startswith("~"))
            if not within(os.path.realpath(self.action.cwd), os.path.realpath(os.path.join(scene.base, folder))):
                return False
        # A wildcard may stand for part of one command, but never for the other commands on the line.
        spellings = (text, patterns.escape(text), patterns.escape(redact(text, self.policy.settings.redact)))
        # A long text is cut for redaction, and its start must not speak for the rest.
        is_whole_call = any(each in exemption.commands for each in spellings[: 3 if len(text) < 10_000 else 2])
        is_command = is_whole_call or (fact.run is not None and patterns.fits(str(fact.run), exemption.commands))
        return (is_command or not exemption.commands) and (
            not exemption.paths or only_touches(exemption.paths, fact, scene)
        )

    def _not_exempt(self, default: Default) -> Iterator[Fact]:
        def is_exempt(fact: Fact) -> bool:
            return any(self._matches(rule, default.layer, fact) for rule in default.exempting)

        if self.action.kind is not Kind.SHELL:
            call = [fact for fact in self.facts if isinstance(fact, CallTool)]
            effects = [fact for fact in self.facts if not isinstance(fact, CallTool | Run)]
            if not any(map(is_exempt, call)):
                is_file_action = effects and self.action.kind is not Kind.TOOL_CALL
                yield from (fact for fact in effects if not is_exempt(fact)) if is_file_action else call
            return
        effects_of: dict[Invocation | None, list[Fact]] = {}
        for fact in self.facts:
            if not isinstance(fact, CallTool | Run):
                effects_of.setdefault(fact.run, []).append(fact)
        yield from (fact for fact in effects_of.get(None, ()) if not is_exempt(fact))
        for fact in self.facts:
            if isinstance(fact, Run) and not is_exempt(fact):
                effects = effects_of.get(fact.run, [])
                if not effects or not all(map(is_exempt, effects)):
                    yield fact
