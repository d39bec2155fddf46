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
        sa.Column("language", sa.Text()),
        sa.Column("stopped", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_contacts"),
        sa.UniqueConstraint("address", "channel", name="uq_contacts_address_channel"),
    )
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
    op.create_table(
        "outbox",
        sa.Column("id", Id, nullable=False),
        sa.Column("contact_id", Id, nullable=False),
        sa.Column("inbox_key", sa.Text()),
        sa.Column("reply", sa.Text(), nullable=False),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime()),
        sa.Column("leased_until", sa.DateTime()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["contact_id"], ["contacts.id"], name="fk_outbox_contact_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_outbox"),
    )
    op.create_index("ix_outbox_contact_id_due_at", "outbox", ["contact_id", "due_at"])
    op.create_index(
        "ix_outbox_unsent",
        "outbox",
        ["priority", "due_at"],
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_table(
        "fields",
        sa.Column("id", Id, nullable=False),
        sa.Column("farmer_id", Id, nullable=False),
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
        sa.PrimaryKeyConstraint("id", name="pk_fields"),
    )
    op.create_index("ix_fields_farmer_id", "fields", ["farmer_id"])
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
