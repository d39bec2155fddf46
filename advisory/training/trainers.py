"""Runs any of the four trainers, and puts a trained model to use."""

import dataclasses
import hashlib
from collections.abc import Collection
from importlib import import_module
from types import ModuleType

import msgspec

from advisory.knowledge import Knowledge
from advisory.training.results import Kind


def trainer(kind: Kind) -> ModuleType:
    """Imported on first use, since a service with only the shipped models needs none."""
    return import_module(f"advisory.training.{kind}")


def decoded(kind: Kind, model: bytes) -> object:
    return msgspec.json.decode(model, type=trainer(kind).Model)


def with_model(knowledge: Knowledge, kind: Kind, model: bytes, parts: Collection[str]) -> Knowledge:
    """`parts` are the nutrients to take from a nutrient model."""
    chosen = [tuple(parts)] if kind == "nutrients" else []
    changed: Knowledge = trainer(kind).installed(decoded(kind, model), knowledge, *chosen)
    digest = hashlib.sha256(f"{knowledge.version} {sorted(parts)}".encode() + model).hexdigest()
    return dataclasses.replace(changed, version=f"{knowledge.version.partition('+')[0]}+{digest[:8]}")
