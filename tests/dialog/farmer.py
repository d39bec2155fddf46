from datetime import UTC, datetime

import msgspec

from bot.dialog.engine import step
from bot.dialog.flow import screen_for
from bot.dialog.messages import Contact, Context, Holdings, SaveAdvice, Tap, Text
from bot.dialog.plots import remembering
from bot.dialog.screen import Scene
from bot.dialog.state import State

ONE_LINE = "rice thanjavur samba irrigated transplanted clay 2 acre ph 7.2 ec 0.3 n 210 p 18 k 300"


class Farmer:
    """Talks to the dialog. The state goes through JSON at every turn, as it does across a restart."""

    def __init__(self, knowledge, language, medium):
        self.knowledge, self.medium = knowledge, medium
        self.contact = Contact(language)
        self.now = datetime(2027, 6, 10, 6, tzinfo=UTC)
        self.state = State()
        self.replies, self.effects = (), []
        self.advice = self.kvk = None
        self.plots, self.reminders = (), {}

    def holdings(self):
        return Holdings((self.advice.field,), 1, 2) if self.advice else Holdings()

    @property
    def context(self):
        return Context(
            self.now,
            self.medium,
            self.contact,
            self.knowledge,
            self.holdings,
            lambda: "4821",
            lambda: self.plots,
            lambda *_: self.kvk,
        )

    @property
    def screen(self):
        return screen_for(Scene(self.state.draft, self.context))

    @property
    def text(self):
        return "\n".join(reply.text for reply in self.replies)

    def send(self, *messages):
        for message in messages:
            self.outcome = step(
                self.state, Text(message) if isinstance(message, str) else message, self.context
            )
            self.state = msgspec.json.decode(msgspec.json.encode(self.outcome.state), type=State)
            self.replies = self.outcome.replies
            self.effects += self.outcome.effects
            for effect in self.outcome.effects:
                if isinstance(effect, SaveAdvice):
                    self.advice, self.reminders = (
                        effect.advice,
                        {**self.reminders, effect.plot.number: effect.reminders},
                    )
                    self.plots = remembering(self.plots, effect.plot)
        return self

    def button(self, choice):
        return Tap(
            next(button.data for button in self.replies[-1].buttons if button.data.split(":", 1)[1] == choice)
        )

    def pick(self, *choices):
        for choice in choices:
            self.send(
                str(self.state.choices.index(choice) + 1) if self.medium == "sms" else self.button(choice)
            )
        return self
