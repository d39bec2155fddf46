"""Turns typed advice and questions into Tamil, Marathi or English."""
