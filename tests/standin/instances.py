"""Shorthands for the stand-in's package sets and the recipes that the tests try on them."""

from functools import cache
from pathlib import Path

from support import nix

RECIPES = Path(__file__).parent / "recipes"


@cache
def _recipes() -> nix.Source:
    return nix.add_source(RECIPES)


def recipe(name, /, **arguments):
    return _recipes().call(f"{name}.nix", **arguments)


def cpu(line="nixos-25.11", system=nix.HOST_SYSTEM, **config):
    return nix.stand_in(line).call(system=system, config=config)


def cuda(*capabilities, on=None, system="x86_64-linux", toolkit=None, without=(), **config):
    overlays = [recipe("toolkit-overlay", name=toolkit, without=without)] if toolkit else []
    config = {"cudaSupport": True, "allowUnfree": True, "cudaCapabilities": capabilities, **config}
    return (on or nix.stand_in()).call(system=system, config=config, overlays=overlays)


def torch(pkgs, **changes):
    return recipe("torch", pkgs=pkgs, **changes)


def torch_with_flags(flags, system):
    nix.require_compiler(system)
    return torch(cpu(system=system), script=f"export CFLAGS='{flags}' CXXFLAGS='{flags}'\n")


def instantiate(package):
    return nix.evaluate(package.attr("drvPath"))


def refusal(package):
    return nix.evaluation_error(package.attr("drvPath"))


def input_names(package):
    return nix.evaluate(package.attr("buildInputs"), "map (input: input.pname)")
