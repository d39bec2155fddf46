"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "contacts",
        sa.Column("id", Id, nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("phone", sa.Text()),
        sa.Column("language", sa.Text()),
        sa.Column("stopped", sa.Boolean(), nullable=False),
        sa.Column("blocked", sa.Boolean(), nullable=False),
        sa.Column("deletions", sa.Integer()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_contacts"),
        sa.UniqueConstraint("address", "channel", name="uq_contacts_address_channel"),
    )
    op.create_index("ix_contacts_phone", "contacts", ["phone"])
    op.create_table(
        "kvks",
        sa.Column("id", Id, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime()),
        sa.PrimaryKeyConstraint("id", name="pk_kvks"),
    )
    op.create_table(
        "login_attempts",
        sa.Column("id", Id, nullable=False),
        sa.Column("username_hash", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_login_attempts"),
    )
    op.create_index("ix_login_attempts_address", "login_attempts", ["address"])
    op.create_index("ix_login_attempts_created_at", "login_attempts", ["created_at"])
    op.create_index("ix_login_attempts_username_hash", "login_attempts", ["username_hash"])
    op.create_table(
        "push_rounds",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("last_at", sa.DateTime()),
        sa.PrimaryKeyConstraint("id", name="pk_push_rounds"),
    )
    op.create_table(
        "restores", sa.Column("id", Id, nullable=False), sa.PrimaryKeyConstraint("id", name="pk_restores")
    )
    op.create_table(
        "servers",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("beats", sa.BigInteger(), nullable=False),
        sa.Column("try_token_hash", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_servers"),
    )
    op.create_table(
        "sms_days",
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("parts", sa.Integer(), nullable=False),
        sa.Column("pushed_parts", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("day", name="pk_sms_days"),
    )
    op.create_table(
        "audit_trail",
        sa.Column("id", Id, nullable=False),
        sa.Column("kvk_id", Id, nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_audit_trail_kvk_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_audit_trail"),
    )
    op.create_index("ix_audit_trail_kvk_id_id", "audit_trail", ["kvk_id", "id"])
    op.create_table(
        "card_files",
        sa.Column("id", Id, nullable=False),
        sa.Column("contact_id", Id, nullable=False),
        sa.Column("file_id", sa.Text()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contact_id"], ["contacts.id"], name="fk_card_files_contact_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_card_files"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_card_files_contact_id", "card_files", ["contact_id"])
    op.create_table(
        "dialogs",
        sa.Column("contact_id", Id, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contact_id"], ["contacts.id"], name="fk_dialogs_contact_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("contact_id", name="pk_dialogs"),
    )
    op.create_table(
        "farmers",
        sa.Column("id", Id, nullable=False),
        sa.Column("contact_id", Id, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contact_id"], ["contacts.id"], name="fk_farmers_contact_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_farmers"),
    )
    op.create_index("ix_farmers_contact_id", "farmers", ["contact_id"])
    op.create_table(
        "idle_runs",
        sa.Column("contact_id", Id, nullable=False),
        sa.Column("length", sa.Integer(), nullable=False),
        sa.Column("checksum", sa.BigInteger(), nullable=False),
        sa.Column("repeats", sa.Integer(), nullable=False),
        sa.Column("last_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contact_id"], ["contacts.id"], name="fk_idle_runs_contact_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("contact_id", name="pk_idle_runs"),
    )
    op.create_table(
        "inbox",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("contact_id", Id, nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contact_id"], ["contacts.id"], name="fk_inbox_contact_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_inbox"),
    )
    op.create_index("ix_inbox_contact_id", "inbox", ["contact_id"])
    op.create_index(
        "ix_inbox_set_aside",
        "inbox",
        ["created_at"],
        sqlite_where=sa.text("error IS NOT NULL"),
        postgresql_where=sa.text("error IS NOT NULL"),
    )
    op.create_table(
        "kvk_districts",
        sa.Column("district", sa.Text(), nullable=False),
        sa.Column("kvk_id", Id, nullable=False),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_kvk_districts_kvk_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("district", name="pk_kvk_districts"),
    )
    op.create_index("ix_kvk_districts_kvk_id", "kvk_districts", ["kvk_id"])
    op.create_table(
        "kvk_overrides",
        sa.Column("kvk_id", Id, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("overrides", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_kvk_overrides_kvk_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("kvk_id", "revision", name="pk_kvk_overrides"),
    )
    op.create_table(
        "layouts",
        sa.Column("kvk_id", Id, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("answers", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_layouts_kvk_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("kvk_id", "fingerprint", name="pk_layouts"),
    )
    op.create_table(
        "link_codes",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("kvk_id", Id, nullable=False),
        sa.Column("recipient", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_link_codes_kvk_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("hash", name="pk_link_codes"),
    )
    op.create_index("ix_link_codes_recipient", "link_codes", ["recipient"])
    op.create_table(
        "link_guesses",
        sa.Column("id", Id, nullable=False),
        sa.Column("contact_id", Id, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contact_id"], ["contacts.id"], name="fk_link_guesses_contact_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_link_guesses"),
    )
    op.create_index("ix_link_guesses_contact_id", "link_guesses", ["contact_id"])
    op.create_table(
        "links",
        sa.Column("recipient", sa.Text(), nullable=False),
        sa.Column("kvk_id", Id, nullable=False),
        sa.Column("contact_id", Id, nullable=False),
        sa.ForeignKeyConstraint(
            ["contact_id"], ["contacts.id"], name="fk_links_contact_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_links_kvk_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("recipient", "kvk_id", name="pk_links"),
    )
    op.create_index("ix_links_contact_id", "links", ["contact_id"])
    op.create_table(
        "local_words",
        sa.Column("id", Id, nullable=False),
        sa.Column("kvk_id", Id, nullable=False),
        sa.Column("spelling", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_local_words_kvk_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_local_words"),
        sa.UniqueConstraint("spelling", name="uq_local_words_spelling"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_local_words_kvk_id", "local_words", ["kvk_id"])
    op.create_table(
        "models",
        sa.Column("id", Id, nullable=False),
        sa.Column("kvk_id", Id, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("percent", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("outcome", sa.LargeBinary()),
        sa.Column("rivals", sa.Text()),
        sa.Column("is_trained", sa.Boolean(), nullable=False),
        sa.Column("model", sa.LargeBinary()),
        sa.Column("file", sa.LargeBinary()),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_models_kvk_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_models"),
    )
    op.create_index("ix_models_kvk_id", "models", ["kvk_id"])
    op.create_table(
        "questions",
        sa.Column("id", Id, nullable=False),
        sa.Column("contact_id", Id, nullable=False),
        sa.Column("kvk_id", Id, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text()),
        sa.Column("answered_by", sa.Text()),
        sa.Column("answered_at", sa.DateTime()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contact_id"], ["contacts.id"], name="fk_questions_contact_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_questions_kvk_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_questions"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_questions_contact_id", "questions", ["contact_id"])
    op.create_index("ix_questions_kvk_id_answered_at", "questions", ["kvk_id", "answered_at"])
    op.create_table(
        "staff",
        sa.Column("id", Id, nullable=False),
        sa.Column("kvk_id", Id, nullable=False),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("is_operator", sa.Boolean(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text()),
        sa.Column("disabled", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_staff_kvk_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_staff"),
        sa.UniqueConstraint("username", name="uq_staff_username"),
    )
    op.create_index("ix_staff_kvk_id", "staff", ["kvk_id"])
    op.create_index(
        "ix_staff_operator",
        "staff",
        ["is_operator"],
        unique=True,
        sqlite_where=sa.text("is_operator"),
        postgresql_where=sa.text("is_operator"),
    )
    op.create_table(
        "unheard",
        sa.Column("id", Id, nullable=False),
        sa.Column("contact_id", Id, nullable=False),
        sa.Column("kvk_id", Id),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("spelling", sa.Text(), nullable=False),
        sa.Column("asked", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contact_id"], ["contacts.id"], name="fk_unheard_contact_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_unheard_kvk_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_unheard"),
    )
    op.create_index("ix_unheard_contact_id", "unheard", ["contact_id"])
    op.create_index("ix_unheard_kvk_id", "unheard", ["kvk_id"])
    op.create_table(
        "uploads",
        sa.Column("id", Id, nullable=False),
        sa.Column("kvk_id", Id, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("key", sa.Text()),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("is_file", sa.Boolean(), nullable=False),
        sa.Column("large", sa.Boolean(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("send", sa.Boolean(), nullable=False),
        sa.Column("problem", sa.Text()),
        sa.Column("tables", sa.Text(), nullable=False),
        sa.Column("skipped", sa.Text(), nullable=False),
        sa.Column("fill", sa.Text(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("seen_report_id", Id, nullable=False),
        sa.Column("confirmed_at", sa.DateTime()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_uploads_kvk_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_uploads"),
        sa.UniqueConstraint("kvk_id", "key", name="uq_uploads_kvk_id_key"),
    )
    op.create_index("ix_uploads_kvk_id", "uploads", ["kvk_id"])
    op.create_table(
        "village_counts",
        sa.Column("kvk_id", Id, nullable=False),
        sa.Column("upload_id", Id, nullable=False),
        sa.Column("village_key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("samples", sa.Integer(), nullable=False),
        sa.Column("tested_ph", sa.Integer(), nullable=False),
        sa.Column("tested_ec", sa.Integer(), nullable=False),
        sa.Column("tested_oc", sa.Integer(), nullable=False),
        sa.Column("tested_n", sa.Integer(), nullable=False),
        sa.Column("tested_p", sa.Integer(), nullable=False),
        sa.Column("tested_k", sa.Integer(), nullable=False),
        sa.Column("tested_s", sa.Integer(), nullable=False),
        sa.Column("tested_zn", sa.Integer(), nullable=False),
        sa.Column("tested_b", sa.Integer(), nullable=False),
        sa.Column("tested_fe", sa.Integer(), nullable=False),
        sa.Column("tested_mn", sa.Integer(), nullable=False),
        sa.Column("tested_cu", sa.Integer(), nullable=False),
        sa.Column("lacking_ph", sa.Integer(), nullable=False),
        sa.Column("lacking_ec", sa.Integer(), nullable=False),
        sa.Column("lacking_oc", sa.Integer(), nullable=False),
        sa.Column("lacking_n", sa.Integer(), nullable=False),
        sa.Column("lacking_p", sa.Integer(), nullable=False),
        sa.Column("lacking_k", sa.Integer(), nullable=False),
        sa.Column("lacking_s", sa.Integer(), nullable=False),
        sa.Column("lacking_zn", sa.Integer(), nullable=False),
        sa.Column("lacking_b", sa.Integer(), nullable=False),
        sa.Column("lacking_fe", sa.Integer(), nullable=False),
        sa.Column("lacking_mn", sa.Integer(), nullable=False),
        sa.Column("lacking_cu", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_village_counts_kvk_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("kvk_id", "upload_id", "village_key", name="pk_village_counts"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "api_keys",
        sa.Column("id", Id, nullable=False),
        sa.Column("kvk_id", Id, nullable=False),
        sa.Column("staff_id", Id, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("ending", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("revoked_at", sa.DateTime()),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_api_keys_kvk_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["staff_id"], ["staff.id"], name="fk_api_keys_staff_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_api_keys"),
        sa.UniqueConstraint("token_hash", name="uq_api_keys_token_hash"),
    )
    op.create_index("ix_api_keys_kvk_id", "api_keys", ["kvk_id"])
    op.create_index("ix_api_keys_staff_id", "api_keys", ["staff_id"])
    op.create_table(
        "model_activations",
        sa.Column("id", Id, nullable=False),
        sa.Column("kvk_id", Id, nullable=False),
        sa.Column("model_id", Id, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["kvk_id"], ["kvks.id"], name="fk_model_activations_kvk_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["model_id"], ["models.id"], name="fk_model_activations_model_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_model_activations"),
    )
    op.create_index("ix_model_activations_kvk_id", "model_activations", ["kvk_id"])
    op.create_index("ix_model_activations_model_id", "model_activations", ["model_id"])
    op.create_table(
        "reports",
        sa.Column("id", Id, nullable=False),
        sa.Column("kvk_id", Id, nullable=False),
        sa.Column("upload_id", Id, nullable=False),
        sa.Column("sample", sa.Text(), nullable=False),
        sa.Column("phone", sa.Text()),
        sa.Column("recipient", sa.Text(), nullable=False),
        sa.Column("refused_by", sa.Text()),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("sample_key", sa.Text()),
        sa.Column("person_key", sa.Text()),
        sa.Column("village", sa.Text()),
        sa.Column("village_key", sa.Text(), nullable=False),
        sa.Column("tested", sa.Integer(), nullable=False),
        sa.Column("lacking", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("correction", sa.Boolean(), nullable=False),
        sa.Column("opened", sa.Boolean(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("detail", sa.Text()),
        sa.Column("channel", sa.Text()),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("doubts", sa.Integer(), nullable=False),
        sa.Column("sent_as", sa.Text()),
        sa.Column("due_at", sa.DateTime()),
        sa.Column("leased", sa.Boolean(), nullable=False),
        sa.Column("sent_at", sa.DateTime()),
        sa.Column("issued_at", sa.DateTime(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_reports_kvk_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["upload_id"], ["uploads.id"], name="fk_reports_upload_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_reports"),
        sa.UniqueConstraint("kvk_id", "digest", name="uq_reports_kvk_id_digest"),
    )
    op.create_index(
        "ix_reports_due",
        "reports",
        ["due_at"],
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index("ix_reports_kvk_id", "reports", ["kvk_id"])
    op.create_index("ix_reports_kvk_id_person_key", "reports", ["kvk_id", "person_key"])
    op.create_index("ix_reports_kvk_id_sample_key", "reports", ["kvk_id", "sample_key"])
    op.create_index("ix_reports_kvk_id_status", "reports", ["kvk_id", "status"])
    op.create_index("ix_reports_kvk_id_village_key", "reports", ["kvk_id", "village_key"])
    op.create_index(
        "ix_reports_queue",
        "reports",
        ["recipient", "id"],
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index("ix_reports_recipient_kvk_id", "reports", ["recipient", "kvk_id"])
    op.create_index("ix_reports_upload_id", "reports", ["upload_id"])
    op.create_index("ix_reports_upload_id_status", "reports", ["upload_id", "status"])
    op.create_table(
        "staff_links",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("staff_id", Id),
        sa.Column("issuer_id", Id),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["issuer_id"], ["staff.id"], name="fk_staff_links_issuer_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["staff_id"], ["staff.id"], name="fk_staff_links_staff_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("token_hash", name="pk_staff_links"),
    )
    op.create_index("ix_staff_links_issuer_id", "staff_links", ["issuer_id"])
    op.create_index("ix_staff_links_staff_id", "staff_links", ["staff_id"])
    op.create_table(
        "staff_sessions",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("staff_id", Id, nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["staff_id"], ["staff.id"], name="fk_staff_sessions_staff_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("token_hash", name="pk_staff_sessions"),
    )
    op.create_index("ix_staff_sessions_expires_at", "staff_sessions", ["expires_at"])
    op.create_index("ix_staff_sessions_staff_id", "staff_sessions", ["staff_id"])
    op.create_table(
        "upload_files",
        sa.Column("upload_id", Id, nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["upload_id"], ["uploads.id"], name="fk_upload_files_upload_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("upload_id", name="pk_upload_files"),
    )
    op.create_table(
        "upload_rows",
        sa.Column("id", Id, nullable=False),
        sa.Column("upload_id", Id, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("table_index", sa.Integer(), nullable=False),
        sa.Column("raw", sa.Text(), nullable=False),
        sa.Column("sample", sa.Text()),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("chosen", sa.Boolean(), nullable=False),
        sa.Column("digest", sa.Text()),
        sa.Column("phone", sa.Text()),
        sa.Column("village_key", sa.Text()),
        sa.Column("route", sa.Text()),
        sa.Column("sms_parts", sa.Integer(), nullable=False),
        sa.Column("report_id", Id),
        sa.ForeignKeyConstraint(
            ["upload_id"], ["uploads.id"], name="fk_upload_rows_upload_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_upload_rows"),
        sa.UniqueConstraint("upload_id", "position", name="uq_upload_rows_upload_id_position"),
    )
    op.create_index("ix_upload_rows_report_id", "upload_rows", ["report_id"])
    op.create_index("ix_upload_rows_upload_id_digest", "upload_rows", ["upload_id", "digest"])
    op.create_index(
        "ix_upload_rows_upload_id_phone_village_key", "upload_rows", ["upload_id", "phone", "village_key"]
    )
    op.create_index(
        "ix_upload_rows_upload_id_verdict_position", "upload_rows", ["upload_id", "verdict", "position"]
    )
    op.create_index(
        "ix_upload_rows_upload_id_verdict_route_sms_parts",
        "upload_rows",
        ["upload_id", "verdict", "route", "sms_parts"],
    )
    op.create_table(
        "fields",
        sa.Column("id", Id, nullable=False),
        sa.Column("farmer_id", Id, nullable=False),
        sa.Column("number", sa.Integer()),
        sa.Column("name", sa.Text()),
        sa.Column("plot", sa.Text(), nullable=False),
        sa.Column("recency", sa.Integer(), nullable=False),
        sa.Column("kvk_id", Id),
        sa.Column("report_id", Id),
        sa.Column("report_revision", sa.Integer()),
        sa.Column("district", sa.Text()),
        sa.Column("taluka", sa.Text()),
        sa.Column("water", sa.Text()),
        sa.Column("soil_type", sa.Text()),
        sa.Column("soil_depth", sa.Text()),
        sa.Column("slope", sa.Text()),
        sa.Column("area_acre", sa.Double()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["farmer_id"], ["farmers.id"], name="fk_fields_farmer_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["kvk_id"], ["kvks.id"], name="fk_fields_kvk_id", ondelete="SET NULL"),
        sa.ForeignKeyConstraint(
            ["report_id"], ["reports.id"], name="fk_fields_report_id", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_fields"),
        sa.UniqueConstraint("farmer_id", "number", name="uq_fields_farmer_id_number"),
    )
    op.create_index("ix_fields_kvk_id_district", "fields", ["kvk_id", "district"])
    op.create_index("ix_fields_report_id", "fields", ["report_id"])
    op.create_table(
        "outbox",
        sa.Column("id", Id, nullable=False),
        sa.Column("contact_id", Id, nullable=False),
        sa.Column("inbox_key", sa.Text()),
        sa.Column("report_id", Id),
        sa.Column("reply", sa.Text(), nullable=False),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("doubts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime()),
        sa.Column("leased_until", sa.DateTime()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contact_id"], ["contacts.id"], name="fk_outbox_contact_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["report_id"], ["reports.id"], name="fk_outbox_report_id", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_outbox"),
    )
    op.create_index("ix_outbox_contact_id_due_at", "outbox", ["contact_id", "due_at"])
    op.create_index(
        "ix_outbox_pushed",
        "outbox",
        ["report_id"],
        sqlite_where=sa.text("report_id IS NOT NULL"),
        postgresql_where=sa.text("report_id IS NOT NULL"),
    )
    op.create_index(
        "ix_outbox_unsent",
        "outbox",
        ["priority", "due_at"],
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_table(
        "report_changes",
        sa.Column("id", Id, nullable=False),
        sa.Column("report_id", Id, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("before", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["report_id"], ["reports.id"], name="fk_report_changes_report_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_report_changes"),
    )
    op.create_index("ix_report_changes_report_id", "report_changes", ["report_id"])
    op.create_table(
        "report_terms",
        sa.Column("report_id", Id, nullable=False),
        sa.Column("term", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.Column("kvk_id", Id, nullable=False),
        sa.ForeignKeyConstraint(
            ["report_id"], ["reports.id"], name="fk_report_terms_report_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("report_id", "term", name="pk_report_terms"),
    )
    op.create_index("ix_report_terms_kvk_id_term_report_id", "report_terms", ["kvk_id", "term", "report_id"])
    op.create_table(
        "cards",
        sa.Column("id", Id, nullable=False),
        sa.Column("field_id", Id, nullable=False),
        sa.Column("ph", sa.Double()),
        sa.Column("ec_ds_m", sa.Double()),
        sa.Column("oc_pct", sa.Double()),
        sa.Column("n_kg_ha", sa.Double()),
        sa.Column("p_kg_ha", sa.Double()),
        sa.Column("k_kg_ha", sa.Double()),
        sa.Column("s_mg_kg", sa.Double()),
        sa.Column("zn_mg_kg", sa.Double()),
        sa.Column("b_mg_kg", sa.Double()),
        sa.Column("fe_mg_kg", sa.Double()),
        sa.Column("mn_mg_kg", sa.Double()),
        sa.Column("cu_mg_kg", sa.Double()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["field_id"], ["fields.id"], name="fk_cards_field_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_cards"),
    )
    op.create_index("ix_cards_field_id", "cards", ["field_id"])
    op.create_table(
        "followups",
        sa.Column("id", Id, nullable=False),
        sa.Column("contact_id", Id, nullable=False),
        sa.Column("question_id", Id),
        sa.Column("field_id", Id),
        sa.Column("reminder", sa.Text()),
        sa.Column("wakes_on", sa.Date()),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("doubts", sa.Integer(), nullable=False),
        sa.Column("sent_as", sa.Text()),
        sa.Column("due_at", sa.DateTime()),
        sa.Column("leased", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contact_id"], ["contacts.id"], name="fk_followups_contact_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["field_id"], ["fields.id"], name="fk_followups_field_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name="fk_followups_question_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_followups"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_followups_contact_id_status", "followups", ["contact_id", "status"])
    op.create_index(
        "ix_followups_due",
        "followups",
        ["due_at"],
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index("ix_followups_field_id", "followups", ["field_id"])
    op.create_index("ix_followups_question_id", "followups", ["question_id"])
    op.create_index("ix_followups_wakes_on", "followups", ["wakes_on"])
    op.create_table(
        "advice",
        sa.Column("id", Id, nullable=False),
        sa.Column("field_id", Id, nullable=False),
        sa.Column("card_id", Id),
        sa.Column("knowledge_version", sa.Text(), nullable=False),
        sa.Column("asked", sa.Text(), nullable=False),
        sa.Column("given", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["card_id"], ["cards.id"], name="fk_advice_card_id", ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["field_id"], ["fields.id"], name="fk_advice_field_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_advice"),
    )
    op.create_index("ix_advice_card_id", "advice", ["card_id"])
    op.create_index("ix_advice_field_id", "advice", ["field_id"])
