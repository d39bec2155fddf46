"""The database. Its functions take a connection and never commit: the writer does."""
