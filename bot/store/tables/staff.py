"""KVKs and the people who work at them. Every token is stored as its hash."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Table, Text, text

from bot.store.tables.base import Id, Moment, metadata, owner

_OPERATOR = text("is_operator")

kvks = Table(
    "kvks",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False),
    Column("created_at", Moment),
)

kvk_districts = Table(
    "kvk_districts",
    metadata,
    Column("district", Text, primary_key=True),
    owner("kvk_id", "kvks"),
)

staff = Table(
    "staff",
    metadata,
    Column("id", Id, primary_key=True),
    owner("kvk_id", "kvks"),
    Column("username", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),  # admin or staff
    Column("is_operator", Boolean, nullable=False, default=False),  # the first admin of the service
    Column("language", Text, nullable=False),
    Column("password_hash", Text),  # empty until they open their link
    Column("disabled", Boolean, nullable=False, default=False),
    Column("created_at", Moment, nullable=False),
    Index(
        "ix_staff_operator", "is_operator", unique=True, sqlite_where=_OPERATOR, postgresql_where=_OPERATOR
    ),
)

staff_sessions = Table(
    "staff_sessions",
    metadata,
    Column("token_hash", Text, primary_key=True),
    owner("staff_id", "staff"),
    Column("expires_at", Moment, nullable=False, index=True),
)

staff_links = Table(
    "staff_links",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("purpose", Text, nullable=False),  # first_kvk, kvk or password
    Column("staff_id", Id, ForeignKey("staff.id", ondelete="CASCADE"), index=True),  # whose password
    Column("issuer_id", Id, ForeignKey("staff.id", ondelete="CASCADE"), index=True),
    Column("expires_at", Moment, nullable=False),
)

login_attempts = Table(
    "login_attempts",
    metadata,
    Column("id", Id, primary_key=True),
    Column("username_hash", Text, nullable=False, index=True),  # people type passwords there by mistake
    Column("address", Text, nullable=False, index=True),
    Column("created_at", Moment, nullable=False, index=True),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Id, primary_key=True),
    owner("kvk_id", "kvks"),
    owner("staff_id", "staff"),  # who made it
    Column("name", Text, nullable=False),
    Column("token_hash", Text, nullable=False, unique=True),
    Column("ending", Text, nullable=False),  # enough to tell keys apart
    Column("created_at", Moment, nullable=False),
    Column("revoked_at", Moment),
)

audit_trail = Table(
    "audit_trail",
    metadata,
    Column("id", Id, primary_key=True),
    owner("kvk_id", "kvks", index=False),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),  # a sentence of the desk's catalog
    Column("subject", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Index(None, "kvk_id", "id"),
)
