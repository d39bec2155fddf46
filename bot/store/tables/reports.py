"""A KVK's uploads, the reports that it has confirmed, and the links that lead them to a chat."""

from sqlalchemy import (
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    column,
    false,
    text,
)

from advisory.card import PARAMETERS
from bot.store.tables.base import Id, Moment, metadata, owner

uploads = Table(
    "uploads",
    metadata,
    Column("id", Id, primary_key=True),
    owner("kvk_id", "kvks"),
    Column("name", Text, nullable=False),
    Column("key", Text),  # the caller's idempotency key
    Column("digest", Text, nullable=False),  # of what was sent with that key
    Column("is_file", Boolean, nullable=False),
    Column("large", Boolean, nullable=False),
    Column("status", Text, nullable=False),
    Column("send", Boolean, nullable=False),  # confirmed in advance
    Column("problem", Text),  # JSON: why it failed
    Column("tables", Text, nullable=False, default="[]"),  # JSON: each one's tab and layout
    Column("skipped", Text, nullable=False, default="[]"),  # JSON
    Column("fill", Text, nullable=False),  # JSON
    Column("total", Integer, nullable=False, default=0),
    Column("done", Integer, nullable=False, default=0),  # the rows that the running job is through
    Column("seen_report_id", Id, nullable=False, default=0),  # the newest when its rows were checked
    Column("confirmed_at", Moment),
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("kvk_id", "key"),
)

# Kept only until the rows are stored.
upload_files = Table(
    "upload_files",
    metadata,
    Column("upload_id", Id, ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

_SHARED = column("shared").is_(True)

upload_rows = Table(
    "upload_rows",
    metadata,
    Column("id", Id, primary_key=True),
    owner("upload_id", "uploads", index=False),
    Column("position", Integer, nullable=False),  # from 0, over all its tables
    Column("table_index", Integer, nullable=False),
    Column("raw", Text, nullable=False),  # JSON
    Column("sample", Text),  # JSON
    Column("verdict", Text, nullable=False, default="unread"),
    Column("chosen", Boolean, nullable=False, default=False),  # it resembles a report, and that is settled
    Column("digest", Text),
    Column("phone", Text),
    Column("village_key", Text),
    Column("shared", Boolean, nullable=False, server_default=false()),  # its phone is in another village too
    Column("route", Text),
    Column("sms_parts", Integer, nullable=False, default=0),
    Column("report_id", Id, index=True),  # the report that it is, repeats or differs from
    UniqueConstraint("upload_id", "position"),
    Index(None, "upload_id", "verdict", "position"),
    Index(None, "upload_id", "verdict", "route", "sms_parts"),
    Index(None, "upload_id", "digest"),
    Index(None, "upload_id", "phone", "village_key"),
    Index(
        "ix_upload_rows_shared",
        "upload_id",
        "phone",
        "village_key",
        sqlite_where=_SHARED,
        postgresql_where=_SHARED,
    ),
)

layouts = Table(
    "layouts",
    metadata,
    Column("kvk_id", Id, ForeignKey("kvks.id", ondelete="CASCADE"), primary_key=True),
    Column("fingerprint", Text, primary_key=True),
    Column("answers", Text, nullable=False),  # JSON
)

_DUE = text("due_at IS NOT NULL")

reports = Table(
    "reports",
    metadata,
    Column("id", Id, primary_key=True),
    owner("kvk_id", "kvks"),
    owner("upload_id", "uploads"),
    Column("sample", Text, nullable=False),  # JSON, without the phone
    Column("phone", Text),
    Column("recipient", Text, nullable=False),  # the phone, or a random name for want of one
    Column("refused_by", Text),  # the hash of a phone that it was taken from
    Column("language", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("sample_key", Text),
    Column("person_key", Text),
    Column("village", Text),
    Column("village_key", Text, nullable=False),
    Column("tested", Integer, nullable=False),  # a bit for each of the card's values
    Column("lacking", Integer, nullable=False),
    Column("revision", Integer, nullable=False, default=1),
    Column("correction", Boolean, nullable=False, default=False),
    Column("opened", Boolean, nullable=False, default=False),
    Column("status", Text, nullable=False),
    Column("reason", Text),
    Column("detail", Text),
    Column("channel", Text),
    Column("attempts", Integer, nullable=False, default=0),
    Column("doubts", Integer, nullable=False, default=0),  # attempts whose outcome is unknown
    Column("sent_as", Text),  # the id by which a gateway knows it
    Column("due_at", Moment),  # set while it waits; during a send, the end of the lease
    Column("leased", Boolean, nullable=False, default=False),
    Column("sent_at", Moment),
    Column("issued_at", Moment, nullable=False),
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("kvk_id", "digest"),
    Index(None, "recipient", "kvk_id"),
    Index(None, "kvk_id", "sample_key"),
    Index(None, "kvk_id", "person_key"),
    Index(None, "kvk_id", "status"),
    Index(None, "upload_id", "status"),
    Index(None, "kvk_id", "village_key"),
    Index("ix_reports_due", "due_at", sqlite_where=_DUE, postgresql_where=_DUE),
    Index("ix_reports_queue", "recipient", "id", sqlite_where=_DUE, postgresql_where=_DUE),
)

ALL_UPLOADS = 0
VILLAGE_TALLIES = ("samples", *(f"{kind}_{name}" for kind in ("tested", "lacking") for name in PARAMETERS))

village_counts = Table(
    "village_counts",
    metadata,
    Column("kvk_id", Id, ForeignKey("kvks.id", ondelete="CASCADE"), primary_key=True),
    Column("upload_id", Id, primary_key=True),  # or ALL_UPLOADS
    Column("village_key", Text, primary_key=True),
    Column("name", Text, nullable=False),
    *(Column(name, Integer, nullable=False) for name in VILLAGE_TALLIES),
    sqlite_with_rowid=False,  # so that a KVK's rows lie together
)

_BY_CODE_POINT = Text().with_variant(Text(collation="C"), "postgresql")

# The words that a report is found by.
report_terms = Table(
    "report_terms",
    metadata,
    Column("report_id", Id, ForeignKey("reports.id", ondelete="CASCADE"), primary_key=True),
    Column("term", _BY_CODE_POINT, primary_key=True),  # so that a prefix is a range
    Column("kvk_id", Id, nullable=False),
    Index(None, "kvk_id", "term", "report_id"),
)

report_changes = Table(
    "report_changes",
    metadata,
    Column("id", Id, primary_key=True),
    owner("report_id", "reports"),
    Column("kind", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("before", Text, nullable=False),  # JSON: the field
    Column("created_at", Moment, nullable=False),
)

link_codes = Table(
    "link_codes",
    metadata,
    Column("hash", Text, primary_key=True),
    owner("kvk_id", "kvks", index=False),
    Column("recipient", Text, nullable=False, index=True),
    Column("expires_at", Moment, nullable=False),
)

link_guesses = Table(
    "link_guesses",
    metadata,
    Column("id", Id, primary_key=True),
    owner("contact_id", "contacts"),
    Column("created_at", Moment, nullable=False),
)

# A code proves no phone, so it opens only the reports of the KVK that gave it.
links = Table(
    "links",
    metadata,
    Column("recipient", Text, primary_key=True),
    Column("kvk_id", Id, ForeignKey("kvks.id", ondelete="CASCADE"), primary_key=True),
    owner("contact_id", "contacts"),
)
