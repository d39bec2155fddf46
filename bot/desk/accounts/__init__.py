"""Signing in, and the pages where admins look after staff, keys and KVKs."""
