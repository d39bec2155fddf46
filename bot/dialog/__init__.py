"""The conversation with a farmer, as one pure function: `bot.dialog.engine.step`."""
