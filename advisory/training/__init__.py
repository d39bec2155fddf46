"""Trains a KVK's own models on its own records. `results` has what the four trainers share."""
