"""A whole advice in words: in full for chat, and most needed first for SMS."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from advisory.advice import Advice
from advisory.card import Parameter
from advisory.knowledge import Knowledge
from advisory.plan import Plan, first_day
from advisory.timing import card_is_old, season_of
from advisory.units import Reading
from bot.wording import advice as sentences
from bot.wording import card, field, notices, season, suitability
from bot.wording import plan as plan_words
from bot.wording.language import Voice

# What can change the dose if we assumed it wrongly, weightiest first.
_DECIDING = ("variety", "water", "establishment", "yield_t_ha", "sowing_month", "duration", "straw", "ratoon")


class Answer(NamedTuple):
    lead: str  # an SMS holds all of this in its first message
    rest: list[str]


class Telling:
    """Given `today` and a planting date, it leaves out the splits whose time has passed."""

    def __init__(
        self,
        say: Voice,
        advice: Advice,
        knowledge: Knowledge,
        readings: Sequence[Reading],
        oxides: Sequence[Parameter] = (),
        today: date | None = None,
    ) -> None:
        self.say, self.advice, self.knowledge = say, advice, knowledge
        self.readings, self.oxides = readings, oxides
        self.products = knowledge.products
        self.card_is_old = today is not None and card_is_old(advice.field, today)
        dated = season_of(advice, knowledge)
        self.steps = [step for step in dated.steps if step.start] if dated else []
        self.plan = dated.left_of(advice.plan, today) if dated and advice.plan and today else advice.plan

    def in_full(self) -> Answer:
        say, advice, plan = self.say, self.advice, self.plan
        blocks = [[sentences.headline(say, advice), *suitability.reasons(say, advice.suitability)]]
        if plan and plan.applications:
            dates = {step.when: season.dates(say, step) for step in self.steps}
            blocks += [
                [sentences.unmet(say, advice), say("What to buy:"), *self._shopping(plan, plan)],
                [*plan_words.schedule(say, plan, self.products, dates), *self._cautions()],
                self._other_way(),
                [sentences.why(say, advice)],
                [self._leaf_colour()],
            ]
        else:
            blocks.append([self._nothing_to_apply()])
        blocks.append(sentences.remedies(say, advice.soil_problems))
        if self.readings:
            blocks.append(
                [say("Your card:"), *card.value_lines(say, self.readings, advice.ratings, self.oxides)]
            )
        blocks.append([*self._untested(), sentences.assumed(say, advice)])
        return Answer("\n\n".join("\n".join(filter(None, block)) for block in blocks if any(block)), [])

    def in_brief(self, fits: Callable[[str], bool]) -> Answer:
        """`fits` says whether the first SMS has room for a lead."""
        say, advice, plan = self.say, self.advice, self.plan
        assumed, reasons = sentences.assumed(say, advice), suitability.reasons(say, advice.suitability)
        lead, first, later = [sentences.headline(say, advice)], [], []
        if advice.suitability.current == "S3":  # "risky" is no use without its reason
            first, reasons = reasons[:1], reasons[1:]
        if plan and plan.applications and advice.dose:
            dates = {step.when: say.day(step.start, "d/M") for step in self.steps if step.start}
            npk = self._npk(plan)
            own = advice.dose.from_soil_test or advice.dose.basis == "officer"
            lead.append(say("Apply, in kg:") if own else say("General dose, in kg:"))
            lead += plan_words.brief_schedule(say, npk, dates)
            if ways := self._ways_to_say_what_decides():
                lead.append(next((way for way in ways if fits("\n".join([*lead, way]))), ways[-1]))
            first += [sentences.unmet(say, advice), *self._beside_npk(plan, dates), *self._cautions()]
            later = [
                "\n".join([say("What to buy:"), *self._shopping(npk, plan)]),
                "\n".join(self._other_way()),
                *sentences.why(say, advice).split("\n"),
                self._leaf_colour(),
            ]
        else:
            lead.append(self._nothing_to_apply())
        first += ["" if assumed in lead else assumed, *sentences.remedies(say, advice.soil_problems)]
        if self.readings:
            first.append(say("Your card:") + " " + card.value_list(say, self.readings, advice.ratings))
        return Answer("\n".join(filter(None, lead)), [*first, *later, *reasons, *self._untested()])

    def _ways_to_say_what_decides(self) -> list[str]:
        """The assumptions that the dose rests on, from the fullest wording to the weightiest alone."""
        say, advice = self.say, self.advice
        names = [name for name in _DECIDING if name in advice.assumed]
        if "sowing_month" in names and not self._depends_on_the_season():
            names.remove("sowing_month")
        briefs = [field.assumptions_in_brief(say, advice.field, names[:n]) for n in range(len(names), 0, -1)]
        if names == ["ratoon"]:  # "At planting" says as much, and cane's plan is the longest
            briefs.append("")
        return [sentences.assumed(say, advice), *briefs] if names else []

    def _depends_on_the_season(self) -> bool:
        grown = self.advice.field
        assert grown.district and grown.crop
        rows = self.knowledge.doses.of_crop(self.knowledge.districts[grown.district].state, grown.crop)
        return any(row.season for row in rows)

    def _beside_npk(self, plan: Plan, dates: Mapping[str, str]) -> list[str]:
        say, lines = self.say, []
        for each in plan.applications:
            if not self.products[each.product].nutrients:
                when = dates.get(each.when) or plan_words.stage(say, each.when, plan.day_basis)
                lines.append(f"{when}: {plan_words.amounts(say, [each], self.products)}")
        if not dates and any(first_day(each.when) for each in plan.applications):
            lines.append(plan_words.counted_from(say, plan.day_basis))
        return lines

    @property
    def _is_whole(self) -> bool:
        return self.plan is self.advice.plan

    def _npk(self, plan: Plan) -> Plan:
        kept = tuple(each for each in plan.applications if self.products[each.product].nutrients)
        return replace(plan, applications=kept)

    def _shopping(self, listed: Plan, whole: Plan) -> list[str]:
        cost = plan_words.cost(self.say, whole, self.products)
        return list(filter(None, [*plan_words.shopping_list(self.say, listed, self.products), cost]))

    def _other_way(self) -> list[str]:
        other, plan = self.advice.alternative, self.advice.plan
        if not (other and plan and self._is_whole):
            return []
        # Manure and micronutrients are the same either way.
        same = {name for name, kg in plan.totals().items() if other.totals().get(name) == kg}
        same -= self._npk(other).totals().keys()
        differing = replace(
            other, applications=tuple(each for each in other.applications if each.product not in same)
        )
        replaced = self.say.names("product", [name for name in plan.totals() if name not in same])
        return [self.say("Or, in place of {products}:", products=replaced), *self._shopping(differing, other)]

    def _cautions(self) -> list[str]:
        late = [] if self._is_whole else [season.no_catching_up(self.say, any_left=True)]
        return [*late, *sentences.cautions(self.say, self.advice, self.knowledge)]

    def _leaf_colour(self) -> str:
        assert self.plan is not None
        return sentences.leaf_colour(self.say, replace(self.advice, plan=self.plan), self.knowledge)

    def _nothing_to_apply(self) -> str:
        return season.no_catching_up(self.say, any_left=False) if self.plan else sentences.no_dose(self.say)

    def _untested(self) -> list[str]:
        say, advice = self.say, self.advice
        old = say("Your card is over two years old. Have the soil tested again.") if self.card_is_old else ""
        return [
            old,
            sentences.risks(say, advice),
            suitability.unchecked(say, advice.suitability),
            notices.how_to_sample(say) if old or not self.readings else "",
        ]
