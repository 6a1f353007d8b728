"""Vaults that run a command with their secrets in its environment."""

from fence.programs.credentials import FROM_A_VAULT
from fence.programs.verbs import Fit
from fence.shell.call import Call


def run(fit: Fit) -> None:
    """As in `doppler run -- COMMAND` and `doppler run --command LINE`."""
    if line := fit.args.value("--command"):
        _run_with_secrets(fit.call, ["sh", "-c", line])
    else:
        _run_with_secrets(fit.call, fit.args.after_dashes or fit.rest)


def run_after_name(fit: Fit) -> None:
    """As in `gopass env NAME COMMAND`."""
    _run_with_secrets(fit.call, fit.select("after-first"))


def run_line(fit: Fit) -> None:
    """As in `sops exec-env FILE LINE`."""
    _run_with_secrets(fit.call, ["sh", "-c", *fit.select("second")])


def run_as_profile(fit: Fit) -> None:
    """As in `aws-vault exec PROFILE COMMAND`. The command acts as that profile, and messages should name it."""
    if len(fit.rest) < 2:
        return
    profile, *command = fit.rest
    key = fit.call.holes.token("$AWS_SECRET_ACCESS_KEY")
    fit.call.run(command, env={"AWS_PROFILE": profile, "AWS_SECRET_ACCESS_KEY": key})


def _run_with_secrets(call: Call, command: list[str]) -> None:
    if command:
        call.run(command, env={FROM_A_VAULT: call.holes.token(f"secrets from {call.program}")})
