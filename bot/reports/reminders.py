"""Reminders sleep as rows. One delayed job for each day hands that day's to the pusher."""

from collections.abc import Sequence
from datetime import date, datetime

from sqlalchemy import Connection

from bot.clock import IST
from bot.reports.context import BATCH_ROWS, Context
from bot.reports.jobs import Jobs
from bot.reports.pusher import OPENS
from bot.store import followups
from bot.wording.season import Reminder

JOB = "wake_reminders"


class Reminders:
    def __init__(self, context: Context, jobs: Jobs) -> None:
        self._context = context
        self._jobs = jobs
        jobs.register(JOB, self._wake, give_up=self._wake)  # failing that, a later day's job wakes them

    def replace(
        self, connection: Connection, contact_id: int, field_id: int, reminders: Sequence[Reminder]
    ) -> None:
        for day in sorted(followups.replace_reminders(connection, contact_id, field_id, reminders)):
            self._jobs.schedule(connection, JOB, day.toordinal(), _morning(day) - self._context.clock())

    async def _wake(self, day_number: int) -> None:
        day = date.fromordinal(day_number)
        while await self._context.writer.run(followups.wake, day, _morning(day), BATCH_ROWS):
            pass


def _morning(day: date) -> datetime:
    return datetime.combine(day, OPENS, IST)
