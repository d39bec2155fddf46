"""The working pages: uploads, delivery, walk-ins, farmers and villages."""

from bot.desk.pages import delivery, downloads, farmers, preview, reports, uploads, villages, walk_in

ROUTERS = tuple(
    each.router for each in (uploads, preview, delivery, walk_in, farmers, reports, villages, downloads)
)
