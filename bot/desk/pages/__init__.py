"""The working pages: uploads, delivery, walk-ins, farmers, questions, villages, settings and models."""

from bot.desk.pages import (
    delivery,
    downloads,
    farmers,
    models,
    preview,
    printing,
    questions,
    reports,
    settings,
    target,
    uploads,
    villages,
    walk_in,
    words,
)

ROUTERS = tuple(
    each.router
    for each in (
        uploads, preview, delivery, walk_in, farmers, reports, target, words, questions, villages,
        downloads, printing, settings, models,
    )
)  # fmt: skip
