"""Facts to findings. Every matching rule is kept, and the most severe wins."""

from collections.abc import Iterator, Sequence
from itertools import chain

from fence.action import Action, Kind
from fence.facts import CallTool, Fact, How, Invocation, Reveal, Run, Unknown
from fence.policy.layers import DEFAULT_RULE, Default, Layer, Policy
from fence.policy.matching import Scene
from fence.policy.pack import Rule
from fence.stakes.machine import Machine
from fence.system.budget import TOO_SLOW, OutOfTime, Unanswered, has_passed
from fence.text.redaction import redact
from fence.verdict import Decision, Finding

GUARD_FAILED = "guard_failed"
_A_GUESS = "A flag's value cannot be worked out, so this may apply:"


class Engine:
    def __init__(self, policy: Policy, machine: Machine, action: Action, facts: Sequence[Fact]) -> None:
        self.policy = policy
        self.machine = machine
        self.action = action
        self.facts = facts
        self.failures: list[str] = []
        self._is_unfinished = False
        self._has_unknown_words = any(fact.run and fact.run.unknown_words for fact in facts)
        self._answers: dict[object, bool] = {}
        self._scenes: dict[str | None, Scene] = {}

    def findings(self, about: Sequence[Fact]) -> list[Finding]:
        """What has been found stands, even if the time runs out. The rest is then asked about."""
        found: list[Finding] = []
        try:
            with self.machine.budget.until(self.machine.budget.saving_ends):
                for finding in chain(self._of_rules(about), self._of_defaults(about)):
                    found.append(finding)
        except OutOfTime:
            self._is_unfinished = True
        if self._is_unfinished:
            found += self._of_rules([Unknown(how=frozenset({How.LIMIT}), summary=TOO_SLOW)])
        return found

    def _of_rules(self, facts: Sequence[Fact]) -> Iterator[Finding]:
        # What a rule requires is about the whole call, so it is checked once.
        guarded: set[int] = set()
        for fact in facts:
            only_refusals = has_passed(self.machine.budget.matching_ends) and not isinstance(fact, Unknown)
            for rule, effect, layer in self.policy.by_kind[fact.does]:
                # When time is short, it is kept for the rules that can refuse.
                if only_refusals and effect is not Decision.DENY and not rule.require:
                    self._is_unfinished = True
                    continue
                if not self._matches(rule, layer, fact):
                    if self._has_unknown_words and effect is not Decision.ALLOW:
                        yield from self._on_a_guess(rule, effect, layer, fact)
                    continue
                finding = self._finding(rule, effect, layer, fact)
                if rule.require and id(rule) not in guarded:
                    guarded.add(id(rule))
                    yield from self._guard(rule, layer, finding)
                yield from self.lifted(finding)

    def _finding(self, rule: Rule, effect: Decision, layer: Layer, fact: Fact) -> Finding:
        finding = Finding(rule.id, effect, rule.message, fact, rule.instead, layer.name)
        for case in rule.cases:
            if any(match.holds(fact, self._scene(layer)) for match in case.matches):
                return finding._replace(message=case.message or rule.message, instead=case.instead or rule.instead)
        return finding

    def _on_a_guess(self, rule: Rule, effect: Decision, layer: Layer, fact: Fact) -> Iterator[Finding]:
        """A value that cannot be worked out does not pass a rule on a flag. But nothing is refused on a guess."""
        if not (rule.is_about_flags and self._matches(rule, layer, fact, guesses=True)):
            return
        if effect is Decision.DENY:
            effect = Decision.ASK
        finding = self._finding(rule, effect, layer, fact)
        yield from self.lifted(finding._replace(message=f"{_A_GUESS} {finding.message}".strip()))

    def _of_defaults(self, about: Sequence[Fact]) -> Iterator[Finding]:
        for default in self.policy.defaults:
            concerned = set(map(id, about))
            layer_name = default.layer.name
            message = f"No rule allows this, and the default is {default.effect} ({layer_name})."
            for fact in self._not_exempt(default):
                if id(fact) not in concerned:
                    continue
                finding = Finding(
                    DEFAULT_RULE, default.effect, message, fact, layer=layer_name, code="default_decision"
                )
                yield from self.lifted(finding)

    def _guard(self, rule: Rule, layer: Layer, finding: Finding) -> Iterator[Finding]:
        """A refusal, if the call is not as the rule requires."""
        from fence.policy import guards

        try:
            violation = guards.violation(rule.require, self._scene(layer))
        except Exception as error:
            self._note_failure(rule, error)
            violation = "What the rule requires could not be checked."
        if violation:
            message = redact(violation, self._scene(layer).secrets)
            yield from self.lifted(finding._replace(decision=Decision.DENY, message=message, code=GUARD_FAILED))

    def has_an_objection_to(self, fact: Reveal) -> bool:
        """Only rules that name this kind of fact count, since most were written with calls in mind."""
        for rule, effect, layer in self.policy.by_kind[fact.does]:
            is_about_it = any(fact.does in (match.kinds or ()) for match in rule.matches)
            if is_about_it and self._matches(rule, layer, fact):
                findings = self.lifted(self._finding(rule, effect, layer, fact))
                if any(finding.decision is not Decision.ALLOW for finding in findings):
                    return True
        return bool(self.failures)

    def denies_by_name(self) -> bool:
        """Is this tool denied, whatever its arguments?"""
        call = CallTool(self.action.subject)
        # An exception may let some of the calls through.
        excepted = {exemption.rule for exemption, _ in self.policy.exemptions}
        for rule, effect, layer in self.policy.by_kind[call.does]:
            if effect is Decision.DENY and rule.id not in excepted and self._always_matches(rule, layer, call):
                return True
        if DEFAULT_RULE in excepted:
            return False
        for effect, layer, exempting in self.policy.defaults:
            if effect is Decision.DENY and all(self._never_matches(rule, layer, call) for rule in exempting):
                return True
        return False

    def _always_matches(self, rule: Rule, layer: Layer, call: CallTool) -> bool:
        return any(match.holds_by_name(call, self._scene(layer)) is True for match in rule.matches)

    def _never_matches(self, rule: Rule, layer: Layer, call: CallTool) -> bool:
        answers = {match.holds_by_name(call, self._scene(layer)) for match in rule.matches}
        return answers == {False}

    def _scene(self, layer: Layer) -> Scene:
        if layer.base not in self._scenes:
            base = layer.base or self.machine.workspace or self.machine.started_in
            patterns = self.policy.settings.redact
            self._scenes[layer.base] = Scene(self.action, self.machine, self.facts, base, self._answers, patterns)
        return self._scenes[layer.base]

    def _matches(self, rule: Rule, layer: Layer, fact: Fact, *, guesses: bool = False) -> bool:
        scene = self._scene(layer)
        if guesses:
            scene = scene._replace(guesses=True)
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
        from fence.policy import exemptions

        for exemption, layer in self.policy.exemptions:
            if exemption.lifts(finding) and exemptions.covers(exemption, finding.fact, self._scene(layer)):
                yield finding._replace(decision=Decision.ALLOW, excepted_by=layer.name)
                return
        yield finding

    def _not_exempt(self, default: Default) -> Iterator[Fact]:
        """The facts that get this default, because no allow or ask rule of its layer matches them."""
        if self.action.kind is Kind.SHELL:
            return self._commands_not_exempt(default)
        return self._tool_use_not_exempt(default)

    def _commands_not_exempt(self, default: Default) -> Iterator[Fact]:
        """A command is exempt if a rule matches the command itself, or all that it does."""
        effects_of: dict[Invocation | None, list[Fact]] = {}
        for effect in self._effects():
            effects_of.setdefault(effect.run, []).append(effect)
        without_a_command = effects_of.get(None, [])
        for effect in without_a_command:
            if not self._is_exempt(effect, default):
                yield effect
        for fact in self.facts:
            if isinstance(fact, Run) and not self._is_exempt(fact, default):
                effects = effects_of.get(fact.run, [])
                if not effects or not all(self._is_exempt(effect, default) for effect in effects):
                    yield fact

    def _tool_use_not_exempt(self, default: Default) -> Iterator[Fact]:
        """A rule can exempt any tool by its name. A read, a write or a fetch can also be exempt by what it does."""
        calls = [fact for fact in self.facts if isinstance(fact, CallTool)]
        if any(self._is_exempt(call, default) for call in calls):
            return
        effects = self._effects()
        if self.action.kind is Kind.TOOL_CALL or not effects:
            yield from calls
            return
        for effect in effects:
            if not self._is_exempt(effect, default):
                yield effect

    def _effects(self) -> list[Fact]:
        return [fact for fact in self.facts if not isinstance(fact, CallTool | Run)]

    def _is_exempt(self, fact: Fact, default: Default) -> bool:
        return any(self._matches(rule, default.layer, fact) for rule in default.exempting)
