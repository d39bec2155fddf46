"""Has cards drawn in another process, so that neither the event loop nor its CPU waits for one."""

import os

import anyio
from anyio import to_process

NICENESS = 10
PNG_TIMEOUT_S, PDF_TIMEOUT_S = 25, 300


async def png(card_json: str) -> bytes:
    with anyio.fail_after(PNG_TIMEOUT_S):
        own = anyio.CapacityLimiter(1)  # so that it never queues behind a long print
        return await to_process.run_sync(_draw, card_json, False, cancellable=True, limiter=own)


async def pdf(pages_json: str) -> bytes:
    with anyio.fail_after(PDF_TIMEOUT_S):
        return await to_process.run_sync(_draw, pages_json, True, cancellable=True)


def _draw(json: str, on_paper: bool) -> bytes:
    if hasattr(os, "nice"):  # Windows has none
        os.nice(max(0, NICENESS - os.nice(0)))
    from bot.pictures import press  # only this process loads typst and the fonts

    return press.pdf(json) if on_paper else press.png(json)
