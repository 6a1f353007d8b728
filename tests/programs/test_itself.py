"""Fence's record of its own command."""

import typer.main

from fence.cli import app
from fence.programs import catalogue


def flags_with_values(command):
    for parameter in command.params:
        if parameter.param_type_name == "option" and not parameter.is_flag:
            yield from parameter.opts
    for subcommand in getattr(command, "commands", {}).values():
        yield from flags_with_values(subcommand)


def test_the_record_lists_the_flags_that_take_values():
    real = set(flags_with_values(typer.main.get_command(app)))
    assert catalogue.record_of("fence").options.take_a_value == real
