"""Every record is well formed, catches what it says that it catches, and passes the harmless twins."""

import collections

import jsonschema
import pytest

from fence.action import Action, Kind
from fence.guard import Judge
from fence.programs import catalogue, effects, verbs
from fence.shell.options import Style


def keys(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def one_or_more(item):
    return {"anyOf": [item, {"type": "array", "items": item}]}


TEXT = {"type": "string"}
LIST = {"type": "array", "items": TEXT}
SOME = one_or_more(TEXT)
YES = {"const": "true"}
FLAG = {"type": "string", "pattern": r"^[-/][^\s,]*$"}
FLAGS = {"type": "array", "items": FLAG}
LABELLED = {"type": "object", "additionalProperties": SOME}
OPTIONS = keys(
    **dict.fromkeys(["values", "attached", "switches"], FLAGS),
    **dict.fromkeys(["abbreviates", "negates", "in_front"], YES),
    style={"enum": list(Style)},
    subcommands={"type": "object", "additionalProperties": {"anyOf": [TEXT, {"$ref": "#/$defs/options"}]}},
)
ROW = keys(
    **{
        **dict.fromkeys([*effects.EFFECTS, "verb", "host", "folder", "to"], SOME),
        **dict.fromkeys(["with", "with_all", "without"], one_or_more(FLAG)),
        **dict.fromkeys(["says", "subject", "program", "code", "prints_secret"], TEXT),
        "text": keys(["from", "matches"], **{"from": SOME, "matches": TEXT}),
        "only": one_or_more({"enum": ["remote", "elsewhere", "production"]}),
        "destroys": {"enum": list(effects.LOSSES)},
        "uses_database": {"enum": ["tests", "seed"]},
        "connects": YES,
        "target": LABELLED,
    }
)
RECORD = keys(
    ["names", "checked", "passes"],
    **dict.fromkeys(["names", "aliases", "catches", "passes"], LIST),
    **dict.fromkeys(["checked", "code", "dialect"], TEXT),
    **dict.fromkeys(["help", "dry_run"], FLAGS),
    options={"$ref": "#/$defs/options"},
    loads={"anyOf": [LIST, keys(["code"], code=TEXT)]},
    target=LABELLED,
    throwaway=LABELLED,
    verbs={"type": "array", "items": ROW},
)
VALIDATOR = jsonschema.Draft202012Validator({**RECORD, "$defs": {"options": OPTIONS}})
RECORDS = {
    f"{family}/{record.written['names'][0]}": record.written
    for family, text in catalogue.families().items()
    for record in catalogue.load(text)
}


def names_of(written):
    return [name.lower() for name in written["names"] + written.get("aliases", [])]


@pytest.fixture(scope="module")
def check(world):
    judge = Judge((), world.env)
    return lambda command: judge.check(Action(Kind.SHELL, command, str(world.project)))


@pytest.fixture
def rows_used(monkeypatch):
    used = []

    def first_fit(call, record, real=verbs.first_fit):
        fit = real(call, record)
        if fit:
            used.append(fit.row)
        return fit

    monkeypatch.setattr(verbs, "first_fit", first_fit)
    return used


@pytest.mark.parametrize("written", RECORDS.values(), ids=RECORDS)
def test_record(written, check, rows_used):
    assert [f"{error.json_path}: {error.message}" for error in VALIDATOR.iter_errors(written)] == []
    # The quick search for a name leads to what loading the whole file gives.
    assert all(catalogue.record_of(name).written == written for name in names_of(written))
    for part in (written, *written.get("verbs", [])):
        assert "code" not in part or callable(catalogue.function(part["code"]))

    assert written.get("catches") or not ("code" in written or "verbs" in written)
    caught = {command: check(command) for command in written.get("catches", [])}
    used_by_catches = list(rows_used)
    passed = {command: check(command) for command in written.get("passes", [])}
    assert [verdict.failures for verdict in (*caught.values(), *passed.values()) if verdict.failures] == []
    assert [command for command, verdict in caught.items() if verdict.rule in (None, "unreadable-command")] == []
    assert {command: verdict.rule for command, verdict in passed.items() if verdict.rule} == {}

    for row in written.get("verbs", []):
        has_an_effect = not effects.EFFECTS.keys().isdisjoint(row.keys() - {"connects"})
        assert row in (used_by_catches if has_an_effect else rows_used), f"No example reaches {row}"


def test_no_program_has_two_records():
    everything = [record.written for text in catalogue.families().values() for record in catalogue.load(text)]
    counts = collections.Counter(name for written in everything for name in names_of(written))
    assert [name for name, count in counts.items() if count > 1] == []
    assert sorted(counts) == sorted(catalogue.names())
