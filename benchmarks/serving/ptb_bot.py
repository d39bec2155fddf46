"""A python-telegram-bot `ConversationHandler` behind FastAPI, after the library's custom webhook example."""

import sys
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI, Request, Response
from telegram import InlineKeyboardButton, InlineKeyboardMarkup, Update
from telegram.ext import (
    Application,
    CallbackQueryHandler,
    CommandHandler,
    ContextTypes,
    ConversationHandler,
    MessageHandler,
    filters,
)

from benchmarks.serving.process import TOKEN, WEBHOOK
from benchmarks.serving.questions import QUESTIONS, after


async def start(update: Update, context: ContextTypes.DEFAULT_TYPE) -> int:
    assert context.user_data is not None
    context.user_data["answers"] = []
    return await ask(update, [])


async def answer(update: Update, context: ContextTypes.DEFAULT_TYPE) -> int:
    assert context.user_data is not None
    answers = context.user_data["answers"]
    if query := update.callback_query:
        await query.answer()
        answers.append(query.data)
    elif update.message:
        answers.append(update.message.text)
    return await ask(update, answers)


async def ask(update: Update, answers: list[str]) -> int:
    assert update.effective_chat
    text, keyboard = after(answers)
    rows = [[InlineKeyboardButton(label, callback_data=data) for label, data in row] for row in keyboard]
    await update.effective_chat.send_message(text, reply_markup=InlineKeyboardMarkup(rows) if rows else None)
    return len(answers) if len(answers) < len(QUESTIONS) else ConversationHandler.END


def main(telegram_url: str, port: str) -> None:
    warnings.filterwarnings("ignore", "If 'per_message=False'")  # the state is the chat's, as meant
    application = Application.builder().token(TOKEN).base_url(f"{telegram_url}/bot").updater(None).build()
    application.add_handler(
        ConversationHandler(
            [CommandHandler("start", start)],
            {
                state: [CallbackQueryHandler(answer), MessageHandler(filters.TEXT, answer)]
                for state in range(len(QUESTIONS))
            },
            [],
        )
    )

    @asynccontextmanager
    async def running(_: FastAPI) -> AsyncIterator[None]:
        async with application:
            await application.start()
            yield
            await application.stop()

    app = FastAPI(lifespan=running)

    @app.post(WEBHOOK)
    async def webhook(request: Request) -> Response:
        await application.update_queue.put(Update.de_json(await request.json(), application.bot))
        return Response()

    uvicorn.run(app, port=int(port), log_level="warning")


if __name__ == "__main__":
    main(*sys.argv[1:])
