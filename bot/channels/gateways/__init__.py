"""One file for each SMS gateway. A `Gateway` defined here is found, and its options become settings."""

from collections.abc import Iterable
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from bot.channels.gateway import Gateway


def adapters() -> list[type[Gateway[Any]]]:
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    return [
        each for module in modules for each in Gateway.__subclasses__() if each.__module__ == module.__name__
    ]


def configured(settings: Iterable[tuple[str, Any]] | dict[str, Any]) -> list[Gateway[Any]]:
    gateways = (adapter(dict(settings)) for adapter in adapters())
    return [gateway for gateway in gateways if gateway.receives or gateway.sends]
