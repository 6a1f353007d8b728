"""Which database a framework's command reaches, where a record cannot say it."""

import re

from fence.facts import Tag
from fence.programs import effects, production
from fence.programs.verbs import Fit
from fence.shell.call import Call
from fence.stakes.disk import Shape

_XML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_SETS_THE_DATABASE = re.compile(r"""<(?:env|server)\s+name=["']DB_(?:CONNECTION|DATABASE|URL)["']""")
_PRISMA_ADDRESSES = ("DATABASE_URL", "DIRECT_URL")


def laravel_env_files(call: Call) -> list[str]:
    """An environment's own file takes the place of `.env`, but only if it exists."""
    environment = call.args.value("--env") or call.variable("APP_ENV")
    if call.args.first == "test":
        if phpunit_sets_the_database(call):
            return []
        environment = "testing"
    if environment and call.shape(f".env.{environment}") is Shape.FILE:
        return [f".env.{environment}"]
    return [".env"]


def phpunit_sets_the_database(call: Call) -> bool:
    settings = call.disk.read(call.path("phpunit.xml")) or call.disk.read(call.path("phpunit.xml.dist")) or ""
    return bool(_SETS_THE_DATABASE.search(_XML_COMMENT.sub("", settings)))


def symfony_env_files(call: Call) -> list[str]:
    environment = call.args.value("--env") or production.Settings(call, [".env.local", ".env"]).get("APP_ENV") or "dev"
    own_files = [f".env.{environment}.local", f".env.{environment}"]
    if environment == "test":
        return [*own_files, ".env"]
    return [*own_files, ".env.local", ".env"]


def prisma_shadow(fit: Fit) -> None:
    """Prisma empties the shadow database. That is only a loss if it is given the real one."""
    call, shadow = fit.call, fit.target
    settings = production.Settings(call, fit.env_files)
    real_ones = [
        production.Target.of(call, {"database": settings.get(name) or f"${name}"}).parts for name in _PRISMA_ADDRESSES
    ]
    if shadow.is_production or shadow.parts in real_ones:
        effects.report_loss(fit, Tag.DATABASE, says="Empties the database that it is given as a shadow")
