"""Facts to findings. Every matching rule is kept, and the most severe wins."""

from collections.abc import Iterator, Sequence
from itertools import chain

from fence.action import Action, Kind
from fence.facts import CallTool, Fact, How, Invocation, Run, Unknown
from fence.policy import exemptions
from fence.policy.layers import DEFAULT_RULE, Default, Layer, Policy
from fence.policy.matching import Scene
from fence.policy.pack import Rule
from fence.stakes.machine import Machine
from fence.system.budget import TOO_SLOW, OutOfTime, Unanswered, has_passed
from fence.text.redaction import redact
from fence.verdict import Decision, Finding

GUARD_FAILED = "guard_failed"


class Engine:
    def __init__(self, policy: Policy, machine: Machine, action: Action, facts: Sequence[Fact]) -> None:
        self.policy, self.machine, self.action, self.facts = policy, machine, action, facts
        self.failures: list[str] = []
        self._is_unfinished = False
        self._answers: dict[int, bool] = {}
        self._scenes: dict[str | None, Scene] = {}

    def findings(self) -> list[Finding]:
        """What has been found stands, even if the time runs out. The rest is then asked about."""
        found: list[Finding] = []
        try:
            with self.machine.budget.until(self.machine.budget.saving_ends):
                for finding in chain(self._of_rules(self.facts), self._of_defaults()):
                    found.append(finding)
        except OutOfTime:
            self._is_unfinished = True
        if self._is_unfinished:
            found += self._of_rules([Unknown(how=frozenset({How.LIMIT}), summary=TOO_SLOW)])
        return found

    def _of_rules(self, facts: Sequence[Fact]) -> Iterator[Finding]:
        guarded: set[int] = set()
        for fact in facts:
            only_refusals = has_passed(self.machine.budget.matching_ends) and not isinstance(fact, Unknown)
            for rule, effect, layer in self.policy.by_kind[fact.does]:
                if only_refusals and effect is not Decision.DENY and not rule.require:
                    self._is_unfinished = True
                elif self._matches(rule, layer, fact):
                    finding = Finding(rule.id, effect, rule.message, fact, rule.instead, layer.name)
                    if rule.require and id(rule) not in guarded:
                        guarded.add(id(rule))
                        yield from self._guard(rule, layer, finding)
                    yield from self.lifted(finding)

    def _of_defaults(self) -> Iterator[Finding]:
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
        except Unanswered:
            self._is_unfinished = True
            return False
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
            if exemption.lifts(finding) and exemptions.covers(exemption, finding.fact, self._scene(layer)):
                yield finding._replace(decision=Decision.ALLOW, excepted_by=layer.name)
                return
        yield finding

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
