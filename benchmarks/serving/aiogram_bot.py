"""The same questions on aiogram's state machine and its own aiohttp webhook, after its webhook example."""

import sys

import uvloop
from aiogram import Bot, Dispatcher
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.telegram import TelegramAPIServer
from aiogram.filters import CommandStart
from aiogram.fsm.context import FSMContext
from aiogram.types import CallbackQuery, InlineKeyboardButton, InlineKeyboardMarkup, Message
from aiogram.webhook.aiohttp_server import SimpleRequestHandler
from aiohttp import web

from benchmarks.serving.process import SECRET, TOKEN, WEBHOOK
from benchmarks.serving.questions import after


async def start(message: Message, state: FSMContext, bot: Bot) -> None:
    await ask(bot, message.chat.id, state, [])


async def typed(message: Message, state: FSMContext, bot: Bot) -> None:
    await ask(bot, message.chat.id, state, [*await state.get_value("answers", []), message.text or ""])


async def tapped(query: CallbackQuery, state: FSMContext, bot: Bot) -> None:
    await query.answer()
    await ask(bot, query.from_user.id, state, [*await state.get_value("answers", []), query.data or ""])


async def ask(bot: Bot, chat_id: int, state: FSMContext, answers: list[str]) -> None:
    await state.update_data(answers=answers)
    text, keyboard = after(answers)
    rows = [[InlineKeyboardButton(text=label, callback_data=data) for label, data in row] for row in keyboard]
    markup = InlineKeyboardMarkup(inline_keyboard=rows) if rows else None
    await bot.send_message(chat_id, text, reply_markup=markup)


def main(telegram_url: str, port: str) -> None:
    dispatcher, app = Dispatcher(), web.Application()
    dispatcher.message.register(start, CommandStart())
    dispatcher.message.register(typed)
    dispatcher.callback_query.register(tapped)
    bot = Bot(TOKEN, AiohttpSession(api=TelegramAPIServer.from_base(telegram_url)))
    SimpleRequestHandler(dispatcher, bot, secret_token=SECRET).register(app, path=WEBHOOK)
    web.run_app(app, host="127.0.0.1", port=int(port), access_log=None, loop=uvloop.new_event_loop())


if __name__ == "__main__":
    main(*sys.argv[1:])
