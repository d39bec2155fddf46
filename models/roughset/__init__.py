"""Rough sets (Pawlak 1982): approximations, reducts, and the minimal certain rules of a decision table."""

from models.roughset.classifier import RoughSetClassifier
from models.roughset.rules import Rule, RuleSet, Validation
from models.roughset.table import DecisionTable

__all__ = ["DecisionTable", "RoughSetClassifier", "Rule", "RuleSet", "Validation"]
