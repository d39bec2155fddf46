"""A run with faults, held against a calm one."""

from collections import Counter

from msgspec import Struct

from benchmarks.faults.run import Outcome


class Verdict(Struct, frozen=True):
    messages: int
    lost: int
    applied_twice: int
    plans: int
    farmers_with_another_plan: int
    reports_lost_or_doubled: int
    texts: int
    texts_repeated: int
    most_repeats_of_one: int
    texts_unlike_calm: int
    texts_missing: int
    sends_given_up: int  # after two unknown outcomes, as a third send might be a second repeat
    server_errors: int

    @property
    def passed(self) -> bool:
        wrong = self.lost + self.applied_twice + self.farmers_with_another_plan + self.reports_lost_or_doubled
        wrong += self.texts_unlike_calm + self.server_errors
        return not wrong and self.texts_missing <= self.sends_given_up and self.most_repeats_of_one <= 1


def judge(calm: Outcome, rough: Outcome) -> Verdict:
    sent, taken = _counted(calm.taken), _counted(rough.taken)
    owed, received = _counted(calm.received), _counted(rough.received)
    repeats = [times for text, times in (received - owed).items() if text in owed]
    return Verdict(
        messages=sent.total(),
        lost=(sent - taken).total(),
        applied_twice=(taken - sent).total(),
        plans=len(calm.plans),
        farmers_with_another_plan=sum(calm.plans.get(each) != rough.plans.get(each) for each in calm.taken),
        reports_lost_or_doubled=abs(calm.reports - rough.reports),
        texts=owed.total(),
        texts_repeated=sum(repeats),
        most_repeats_of_one=max(repeats, default=0),
        texts_unlike_calm=len(received.keys() - owed.keys()),
        texts_missing=(owed - received).total(),
        sends_given_up=rough.given_up,
        server_errors=rough.answers.get("500", 0),
    )


def _counted(by_address: dict[str, list[str]]) -> Counter[tuple[str, str]]:
    return Counter((address, each) for address, values in by_address.items() for each in values)
