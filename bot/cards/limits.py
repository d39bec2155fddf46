"""What the card reader takes on. Past these it answers "too_big" or "busy"."""

MAX_BYTES = 20_000_000  # the most that Telegram lets a bot download
MAX_PIXELS = 50_000_000  # as decoded; a larger JPEG is decoded at a smaller scale
MAX_PAGES = 10
MAX_CARDS_IN_HAND = 8  # the one being read and those that wait
TIMEOUT_S = 30  # for one card, from when its turn comes
MAX_CELLS = 500  # pieces of text on a page; a full card has about 250
