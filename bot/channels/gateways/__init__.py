"""One file for each SMS gateway. A `Gateway` defined here is found, and its options become settings."""

from collections.abc import Iterable
from importlib import import_module
from inspect import getmembers, isclass
from pkgutil import iter_modules
from typing import Any

from pydantic import create_model

from bot.channels.gateway import Gateway, Options


def adapters() -> list[type[Gateway[Any]]]:
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    return [
        each
        for module in modules
        for _, each in getmembers(module, isclass)
        if each.__module__ == module.__name__ and issubclass(each, Gateway)
    ]


def all_options() -> type[Options]:
    """As one model. A gateway may share or extend another's options, so those of most bases go first."""
    distinct = dict.fromkeys(each.options_type for each in adapters())
    return create_model("Options", __base__=tuple(sorted(distinct, key=lambda each: -len(each.mro()))))


def configured(settings: Iterable[tuple[str, Any]] | dict[str, Any]) -> list[Gateway[Any]]:
    gateways = (adapter(dict(settings)) for adapter in adapters())
    return [gateway for gateway in gateways if gateway.receives or gateway.sends]
