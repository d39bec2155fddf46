"""A thousand farmers who came through the product, and a million made by copying their rows in bulk."""

import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

from sqlalchemy import select

from benchmarks.lab_sheet import LabRow, lab_rows, write_sheet
from benchmarks.serving import lab, process
from benchmarks.serving.farmers import Farmers
from benchmarks.serving.telegram import Telegram
from benchmarks.serving.wire import line_to
from benchmarks.timing import SEED
from bot.clock import system_clock
from bot.dialog.messages import AskKvk
from bot.store import accounts_tokens, contacts, questions, tables, village_counts
from bot.store.database import open_database

UPLOADS = (500, *[20] * 25)  # their rows
CHATS = 50
COPIES, BIG_KVK_COPIES, OTHER_KVKS = 1000, 200, 80
NAMES = ("Murugan", "Lakshmi", "Selvam", "Ganesh", "Sunita", "Ramesh", "Meena", "Vitthal", "Kavitha", "Anil")
VILLAGES = [
    f"{start}{end}wadi" for start in ("Kal", "Mel", "Ner", "Pal", "Sir", "Ved") for end in "aeioubdgkm"
]
ID_STEP = 10_000  # between copies

_IN_BIG_KVK = f"n < {BIG_KVK_COPIES}"
_NEW_ID = f"{{0}} + n * {ID_STEP}"
_NEW_PHONE = "replace({0}, '9000000', '9' || printf('%06d', n * 7919 % 1000000))"
_NEW_WORDS = "replace(replace({0}, 'wadi', 'wadi' || (n % 33)), 'lot0x', 'lot' || n || 'x')"
# What a copy makes of each column. The big KVK's copies of the first upload all join that upload.
_CHANGES = {
    **dict.fromkeys(("id", "contact_id", "farmer_id", "field_id", "card_id", "report_id"), _NEW_ID),
    **dict.fromkeys(("phone", "recipient"), _NEW_PHONE),
    **dict.fromkeys(("sample", "sample_key", "person_key", "village", "village_key"), _NEW_WORDS),
    **dict.fromkeys(("key", "inbox_key", "digest"), "n || '/' || {0}"),
    "address": f"iif(phone IS NULL, {_NEW_ID}, {_NEW_PHONE})",
    "term": _NEW_WORDS.format(_NEW_PHONE),
    "position": f"{{0}} + n * {UPLOADS[0]}",
    "upload_id": f"iif({{0}} = 1 AND {_IN_BIG_KVK}, 1, {_NEW_ID})",
    "kvk_id": f"iif({{0}} IS NULL OR {_IN_BIG_KVK}, {{0}}, 2 + n % {OTHER_KVKS})",
    "district": f"iif({_IN_BIG_KVK}, {{0}}, 'elsewhere')",
}
_COPIED = {
    "uploads": f"NOT (id = 1 AND {_IN_BIG_KVK})",
    "upload_rows": f"upload_id = 1 AND {_IN_BIG_KVK}",
    **dict.fromkeys(("reports", "report_terms", "contacts", "dialogs", "farmers", "fields"), "true"),
    **dict.fromkeys(("cards", "advice", "inbox", "outbox", "questions"), "true"),
}


async def settle_a_thousand(folder: Path) -> str:
    """Each has a report and a contact; fifty more have a dialog and a question. Gives a desk session."""
    key, rows = lab.open_lab(folder), _rows()
    async with Telegram() as telegram, process.bhumitra(folder, telegram.url) as port:
        async with lab.api(port, key) as api:
            for size in UPLOADS:
                await lab.send_sheet(api, write_sheet(folder / "lab.csv", rows[:size]))
                rows = rows[size:]
        farmers = Farmers(telegram, port, ["thanjavur"])
        async with line_to(port) as line:
            for _ in range(CHATS):
                await farmers.dialog(line)
    engine, now = open_database(process.database_url(folder)), system_clock()
    with engine.begin() as connection:
        connection.execute(tables.outbox.update().values(status="sent", due_at=None, leased_until=None))
        for contact_id in connection.scalars(select(tables.contacts.c.id)).all():
            questions.ask(
                connection, contact_id, AskKvk(kvk_id=1, question="Why are the leaves yellow?"), now
            )
        contacts.load(connection, [contacts.Address("sms", f"+91{row['phone']}") for row in _rows()], now)
        session = accounts_tokens.open_session(connection, 1, now)
    engine.dispose()
    return session


def _rows() -> list[LabRow]:
    random = Random(SEED)
    return [
        row
        | {"sample_id": f"lot0x{number:03}", "phone": f"9000000{number:03}"}
        | {"name": f"{random.choice(NAMES)} {str(row['name']).split()[0]}"}
        | {"village": VILLAGES[int(len(VILLAGES) * random.random() ** 2)]}
        for number, row in enumerate(lab_rows(sum(UPLOADS)))
    ]


def multiply(folder: Path) -> None:
    with closing(sqlite3.connect(folder / "bhumitra.db")) as database, database:
        database.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-1000000")
        database.executemany("INSERT INTO kvks (name) VALUES (?)", [["Another KVK"]] * OTHER_KVKS)
        database.execute("CREATE TEMP TABLE copies (n INTEGER PRIMARY KEY)")
        database.executemany("INSERT INTO copies VALUES (?)", [[n] for n in range(1, COPIES)])
        for table, which in _COPIED.items():
            names = [f'"{each.name}"' for each in tables.metadata.tables[table].c]
            values = ", ".join(_CHANGES.get(name.strip('"'), "{0}").format(name) for name in names)
            database.execute(
                f"INSERT INTO {table} ({', '.join(names)})"
                f" SELECT {values} FROM copies CROSS JOIN {table} WHERE {which}"
            )
    engine = open_database(process.database_url(folder))
    with engine.begin() as connection:
        for copy in range(1, COPIES):
            village_counts.add(connection, range(copy * ID_STEP + 1, copy * ID_STEP + sum(UPLOADS) + 1))
    engine.dispose()
