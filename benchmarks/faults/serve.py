"""`bhumitra serve`, pushing at any hour of the day. With HURRY set, its waits are short as well."""

import os
from datetime import time, timedelta

if __name__ == "__main__":
    from bot import peers, sending
    from bot.cli import app
    from bot.reports import pusher
    from bot.store import outbox

    pusher.OPENS, pusher.CLOSES = time.min, time.max
    if os.environ.get("HURRY"):
        outbox.LEASE = vars(pusher)["LEASE"] = timedelta(seconds=5)
        pusher.PUSHES_PER_ROUND = 100
        sending.TIMEOUT_S = 2
        peers.BEAT_S = 0.4
    app()
