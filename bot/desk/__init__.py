"""The pages where KVK staff work."""
