"""The one entry to a KVK's reports, for the desk's pages and the API."""

from collections.abc import Callable

from bot.reports.context import Context
from bot.reports.deliveries import Deliveries
from bot.reports.farmers import Farmers
from bot.reports.intake import Intake
from bot.reports.jobs import Jobs
from bot.reports.mending import Mending
from bot.reports.preview import Preview
from bot.reports.release import Release
from bot.reports.revisions import Revisions
from bot.reports.uploads import Uploads


class Reports:
    def __init__(self, context: Context, jobs: Jobs, bot_name: Callable[[], str | None]) -> None:
        self._workers = Intake(context, jobs), Release(context, jobs)
        self.uploads = Uploads(context, jobs)
        self.mending = Mending(context, jobs)
        self.preview = Preview(context)
        self.deliveries = Deliveries(context, bot_name)
        self.revisions = Revisions(context)
        self.farmers = Farmers(context)
