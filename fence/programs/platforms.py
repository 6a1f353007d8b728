"""What rows cannot say about the programs of hosting platforms."""

from fence.programs.verbs import Fit
from fence.programs.wrappers import run_with_settings


def heroku_run(fit: Fit) -> None:
    """Heroku picks its own flags out of the command, wherever they stand, as in `heroku run rails db:seed -a shop`."""
    args = fit.args
    own_words = {*args.accounted_for, *args.positions[: len(args.operands) - len(fit.rest)]}
    command = [word for position, word in enumerate(args.words) if position not in own_words]
    if command[:1] == ["--"]:
        command = command[1:]
    app = fit.target.parts.get("app") or fit.target.parts.get("remote") or "heroku"
    if len(command) == 1:
        fit.call.shell(command[0], host=app)
    elif command:
        run_with_settings(fit.call, command, host=app)
