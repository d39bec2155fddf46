"""The plan as a picture and as a printed page. A turn stores only its words; it is drawn as it is sent.

In a turn on the channels "telegram" and "try_chat", after the effects are applied:

    turn.picture = letters.after_turn(outcome.effects, context, conversation.contact.language)
    if turn.picture and due_at:
        drafts.append(outbox.picture(contact_id, turn.picture, now))

`Turn.picture` is a `Reply | None`, and the simulator draws it from there. For a report pushed to Telegram:

    picture = letters.after_push(report, way.language or report.language, knowledge)  # in the thread pool
    if picture:  # once the text is sent, in the same `outbox.add` as the text's record
        drafts.append(outbox.picture(contact_id, picture, now, report.id))

The desk's printing reads the bot's Telegram name from `Service.bot_name() -> str | None`.
"""
