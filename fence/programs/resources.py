"""Framework and cloud commands that destroy for good, as one table. Finer rules belong in packs."""

import re
from typing import NamedTuple

from fence.facts import DestroyResource, Tag
from fence.programs import credentials, hosted
from fence.programs.options import Arguments, Options, last_word
from fence.shell import files
from fence.shell.call import Call
from fence.shell.holes import as_written


class Row(NamedTuple):
    programs: str
    operands: str
    """A regex for the start of the operands, joined by spaces."""
    stake: Tag
    flags: str = ""
    """If any are listed, one of them must be given."""


_AWS_TRIVIAL = r"(?!message|tags|bucket-tagging|alarms|change-set|log-stream|launch-template-versions|scheduled-action)"
_RAILS_RESETS = "drop|reset|purge|truncate_all|schema:load|setup|migrate:reset|seed:replant"
ROWS = (
    Row("prisma", r"migrate reset\b", Tag.DATABASE),
    Row("prisma", r"db push\b", Tag.DATABASE, "--force-reset --accept-data-loss"),
    Row("drizzle-kit", r"push\b", Tag.DATABASE, "--force"),
    Row("rails rake", rf"(?:\S+ )*db:(?:{_RAILS_RESETS})\b", Tag.DATABASE),
    Row("django-admin manage.py", r"(?:flush|reset_db|reset_schema|migrate \S+ zero)\b", Tag.DATABASE),
    Row("artisan sail", r"(?:artisan )?(?:migrate:(?:fresh|refresh|reset)|db:wipe)\b", Tag.DATABASE),
    Row("supabase", r"db reset\b|(?:projects|branches) delete\b", Tag.DATABASE),
    Row("supabase", r"stop\b", Tag.DATABASE, "--no-backup"),
    Row("alembic", r"downgrade base\b", Tag.DATABASE),
    Row("sequelize sequelize-cli typeorm", r"(?:db:drop|db:migrate:undo:all|schema:drop)\b", Tag.DATABASE),
    Row("knex", r"migrate:rollback\b", Tag.DATABASE, "--all"),
    Row("mix", r"ecto\.(?:drop|reset)\b", Tag.DATABASE),
    Row("flyway liquibase dbmate mysqladmin", r"(?:clean|drop-?[aA]ll|drop)\b", Tag.DATABASE),
    Row("dotnet", r"ef database drop\b", Tag.DATABASE),
    Row("pg_restore", r"", Tag.DATABASE, "--clean -c"),
    Row("mongorestore", r"", Tag.DATABASE, "--drop"),
    Row("terraform tofu terragrunt", r"(?:run-all |run )?destroy\b", Tag.CLOUD),
    Row("terraform tofu terragrunt", r"(?:run-all |run )?apply\b", Tag.CLOUD, "-destroy --destroy"),
    Row("pulumi", r"(?:destroy|down|stack rm)\b", Tag.CLOUD),
    Row("cdk sam serverless sls", r"(?:destroy|delete|remove)\b", Tag.CLOUD),
    Row("helm", r"(?:uninstall|delete|del|un)\b", Tag.CLOUD),
    Row("eksctl", r"delete\b", Tag.CLOUD),
    Row("aws", r"s3 (?:rm|rb)\b", Tag.CLOUD),
    Row("aws", rf"\S+ (?:(?:batch-)?delete-{_AWS_TRIVIAL}|terminate-|schedule-key-deletion|purge-)", Tag.CLOUD),
    Row("aws", r"s3 sync\b", Tag.CLOUD, "--delete"),
    Row("gcloud", r"(?!config |components |help )(?:\S+ ){1,4}(?:delete|destroy)(?: |$)|storage rm\b", Tag.CLOUD),
    Row("gcloud", r"storage rsync\b", Tag.CLOUD, "--delete-unmatched-destination-objects"),
    Row("gsutil bq", r"(?:rm|rb)\b", Tag.CLOUD),
    Row("gsutil", r"rsync\b", Tag.CLOUD, "-d"),
    Row("az", r"(?!config |extension )(?:\S+ ){1,4}(?:delete|delete-batch|purge)(?: |$)", Tag.CLOUD),
    Row("heroku", r"(?:apps:destroy|destroy|pg:reset|addons:destroy)\b", Tag.CLOUD),
    Row("fly flyctl turso", r"(?:(?:apps?|vol|volumes?|postgres|db) )?(?:destroy|delete)\b", Tag.CLOUD),
    Row("railway", r"(?:(?:volume|environment|project) )?delete\b", Tag.CLOUD),
    Row("vercel", r"(?:projects? )?(?:rm|remove)\b", Tag.CLOUD),
    Row("wrangler", r"(?:d1 |r2 bucket |kv[ :]namespace )?delete\b", Tag.CLOUD),
    Row("firebase", r"(?:firestore:delete|database:remove)\b", Tag.CLOUD),
    Row("doctl", r"(?:\S+ ){1,3}(?:delete|rm)\b", Tag.CLOUD),
    Row("rclone", r"(?:purge|delete)\b", Tag.CLOUD),
)  # fmt: skip
OPTIONS = Options(
    "-n -s -C -g -o -u -h -a -e --profile --region --output --endpoint-url --project --zone --namespace"
    " --kube-context --kubeconfig --stack --cwd --subscription --schema --config --workdir --env --app --query"
    " --command --file -f -out --source --body --exclude",
    bundles=False,
)
_REHEARSALS = "--help -help --dry-run --dryrun --preview-only --pretend --generate-cli-skeleton --sql --plan"
_DESTROY_PLAN = "a plan that destroys everything"
_LOST = {Tag.DATABASE: "a database's tables and rows", Tag.CLOUD: "cloud resources and their data"}
_LONGEST_SUBJECT = 120
_ENVIRONMENT_VARIABLES = {"rails": "RAILS_ENV", "rake": "RAILS_ENV", "mix": "MIX_ENV"}
_TOKENS = {
    "aws": r"configure (?:get \S*(?:secret|token)|export-credentials)|secretsmanager get-secret-value"
    r"|ecr get-login-password",
    "gcloud": r"auth (?:application-default )?print-\w+-token|secrets versions access",
    "az": r"account get-access-token|keyvault secret show",
    "heroku": r"auth:token",
}


def destroy(call: Call) -> None:
    args = OPTIONS.parse(call.words)
    operands = as_written(" ".join(args.operands))
    asks_for_help = last_word(call.words) == "-h" or args.last == "help"
    if args.has(_REHEARSALS) or asks_for_help or _is_test_database(call):
        return
    hosted.follow(call, args, operands)
    if call.program in _TOKENS and re.match(_TOKENS[call.program], operands):
        credentials.print_token(call, f"a secret from {call.program}")
    plan_file = args.value("-out")
    if plan_file and operands.startswith("plan") and args.has("-destroy"):
        files.write(call, plan_file, _DESTROY_PLAN)
    elif _applies_a_destroy_plan(call, args):
        args.flags.append(("-destroy", ""))
    _check_rows(call, args, operands)


def _applies_a_destroy_plan(call: Call, args: Arguments) -> bool:
    if args.first != "apply" or not args.rest:
        return False
    return call.disk.read(call.path(args.second)) == _DESTROY_PLAN


def _check_rows(call: Call, args: Arguments, operands: str) -> None:
    # These programs share one list of flags, and what takes a value in one takes none in another.
    without_flags = as_written(" ".join(word for word in call.words if not word.startswith("-")))
    readings = (operands, without_flags)
    for row in ROWS:
        if call.program not in row.programs.split():
            continue
        has_operands = any(re.match(row.operands, reading) for reading in readings)
        has_flags = not row.flags or args.has(row.flags)
        if has_operands and has_flags:
            what = f"{call.program} {max(readings, key=len)}"[:_LONGEST_SUBJECT]
            call.emit(DestroyResource, what, row.stake, summary=f"Destroys {_LOST[row.stake]}: {what}.")


def _is_test_database(call: Call) -> bool:
    """Rails and Phoenix rebuild theirs on every test run."""
    variable = _ENVIRONMENT_VARIABLES.get(call.program)
    if variable is None:
        return False
    is_test = call.variable(variable) == "test" or f"{variable}=test" in call.words
    return is_test and not call.variable("DATABASE_URL")
