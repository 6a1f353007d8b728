"""The lists in pyproject.toml that are kept by hand name every package."""

import tomllib

from support.shared import CHECKOUT

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]


def test_every_package_is_installed():
    inside = {".".join(file.parent.relative_to(CHECKOUT).parts) for file in CHECKOUT.glob("fence/**/*.py")}
    assert set(PROJECT["setuptools"]["packages"]) == inside | set(PROJECT["setuptools"]["package-dir"])


def test_everything_at_the_top_has_a_place_among_the_layers():
    (contract,) = PROJECT["importlinter"]["contracts"]
    placed = {name.strip() for layer in contract["layers"] for name in layer.split("|")}
    modules = {file.stem for file in CHECKOUT.glob("fence/*.py")} - {"__init__"}
    packages = {file.parent.name for file in CHECKOUT.glob("fence/*/__init__.py")}
    assert {f"fence.{name}" for name in modules | packages} <= placed
