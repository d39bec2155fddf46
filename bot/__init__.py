"""The service: the dialog, its wording, the channels and the store."""
