"""Programs that load files such as `.env` for the command that they run. A record's `loads` names the files."""

from collections.abc import Sequence

from fence.programs import production
from fence.programs.verbs import Fit
from fence.programs.words import assignments
from fence.shell.call import Call


def settings_of(call: Call, env_files: Sequence[str], *, overriding: bool = False) -> dict[str, str]:
    """What the files add to the environment. The first value stands, unless each is `overriding` those before."""
    settings: dict[str, str] = {}
    for word in env_files:
        for name, value in production.settings_in(call, word).items():
            if overriding or not (name in settings or call.variable(name)):
                settings[name] = value
    return settings


def run(fit: Fit) -> None:
    _run(fit, overriding=False)


def run_overriding(fit: Fit) -> None:
    _run(fit, overriding=True)


def _run(fit: Fit, *, overriding: bool) -> None:
    settings = settings_of(fit.call, _files(fit), overriding=overriding)
    fit.call.run(fit.rest, env=settings | assignments(fit.args.values("--env")))


def show(fit: Fit) -> None:
    """Prints one setting, or all of them."""
    settings = settings_of(fit.call, _files(fit), overriding=True)
    if names := fit.args.values("-p") or fit.rest:
        fit.call.print(settings.get(names[0], "") + "\n")
    else:
        fit.call.print("".join(f"{name}={value}\n" for name, value in settings.items()))


def _files(fit: Fit) -> list[str]:
    names = [name for word in fit.select(fit.record.written["loads"]) for name in word.split(",")]
    # With `-c production`, dotenv-cli puts the files for that stage in front.
    if stage := fit.args.value("-c"):
        return [name + ending for name in names for ending in (f".{stage}.local", f".{stage}", ".local", "")]
    return names
