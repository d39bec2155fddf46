"""A backup holds no jobs. The first server to start after a restore queues them again from their rows."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, exists, select

from bot.channels.telegram import card_fetcher
from bot.clock import IST
from bot.reports import reminders
from bot.reports.jobs import TRAINING, Jobs
from bot.reports.pusher import OPENS
from bot.store.tables.followups import followups
from bot.store.tables.hearing import card_files
from bot.store.tables.models import models
from bot.store.tables.operations import restores
from bot.store.tables.reports import upload_files, upload_rows, uploads
from bot.training import workshop

_UPLOAD_JOBS = {"reading": "read_upload", "sending": "push_upload"}


def resume(connection: Connection, jobs: Jobs, now: datetime, *, with_telegram: bool) -> None:
    if not connection.execute(restores.delete()).rowcount:
        return
    has_content = exists().where(upload_rows.c.upload_id == uploads.c.id) | exists().where(
        upload_files.c.upload_id == uploads.c.id
    )
    to_drop = uploads.c.status.in_(("discarded", "failed")) & has_content
    unfinished = select(*uploads.c["id", "status", "large"]).where(
        uploads.c.status.in_(_UPLOAD_JOBS) | to_drop
    )
    for upload in connection.execute(unfinished).all():
        jobs.enqueue(
            connection, _UPLOAD_JOBS.get(upload.status, "drop_upload"), upload.id, large=upload.large
        )
    for model_id in connection.scalars(select(models.c.id).filter_by(outcome=None)).all():
        jobs.enqueue_on(connection, TRAINING, workshop.JOB, model_id)
    days = select(followups.c.wakes_on).where(followups.c.wakes_on.is_not(None)).distinct()
    for day in connection.scalars(days).all():
        jobs.schedule(connection, reminders.JOB, day.toordinal(), datetime.combine(day, OPENS, IST) - now)
    if with_telegram:
        unread = select(card_files.c.id).where(card_files.c.file_id.is_not(None))
        for row_id in connection.scalars(unread).all():
            jobs.schedule(connection, card_fetcher.JOB, row_id, timedelta())
