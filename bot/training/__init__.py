"""Trains a KVK's models from its files: the readers, the model file, the report and the desk's job."""
