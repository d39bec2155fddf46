"""Farmers' questions for their KVK, and the officers' answers."""

from datetime import datetime

from sqlalchemy import Connection, func, select

from bot.dialog.messages import AskKvk
from bot.store.tables.followups import followups, questions

MAX_OPEN = 5  # for each contact and KVK


def ask(connection: Connection, contact_id: int, asked: AskKvk, now: datetime) -> bool:
    """False if the contact already has too many waiting."""
    between = {"contact_id": contact_id, "kvk_id": asked.kvk_id}
    waiting = select(func.count(questions.c.id)).filter_by(**between, answered_at=None)
    if connection.execute(waiting).scalar_one() >= MAX_OPEN:
        return False
    connection.execute(questions.insert().values(**between, text=asked.question, created_at=now))
    return True


def answer(connection: Connection, question_id: int, text: str, author: str, now: datetime) -> bool:
    """Queues the answer. False if the question already has one."""
    unanswered = questions.update().filter_by(id=question_id, answered_at=None)
    answered = unanswered.values(answer=text, answered_by=author, answered_at=now)
    if (contact_id := connection.scalar(answered.returning(questions.c.contact_id))) is None:
        return False
    row = {"contact_id": contact_id, "question_id": question_id, "status": "waiting", "due_at": now}
    connection.execute(followups.insert(), row)
    return True
