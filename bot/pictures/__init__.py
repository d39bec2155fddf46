"""The plan as a picture and as a printed page.

A turn or a push gets a card's words from `letters` and queues them with `outbox.picture`. They are drawn
only as they are sent: `studio` has `press` run `card.typ` in another process. `paper` adds what a page needs.
"""
