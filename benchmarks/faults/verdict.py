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
    texts_repeated_twice: int
    texts_unlike_calm: int
    texts_missing: int
    texts_missing_unrecorded: int
    sends_given_up: int  # after two unknown outcomes, as a third send might be a second repeat
    server_errors: int

    @property
    def passed(self) -> bool:
        wrong = self.lost + self.applied_twice + self.farmers_with_another_plan + self.reports_lost_or_doubled
        wrong += self.texts_unlike_calm + self.texts_repeated_twice + self.texts_missing_unrecorded
        return not wrong + self.server_errors


def judge(calm: Outcome, rough: Outcome) -> Verdict:
    sent, taken = _counted(calm.taken), _counted(rough.taken)
    owed, received = _counted(calm.received), _counted(rough.received)
    repeats = {text: times for text, times in (received - owed).items() if text in owed}
    missing = Counter(address for address, _ in (owed - received).elements())
    given_up = Counter({address: len(sends) for address, sends in rough.given_up.items()})
    return Verdict(
        messages=sent.total(),
        lost=(sent - taken).total(),
        applied_twice=(taken - sent).total(),
        plans=len(calm.plans),
        farmers_with_another_plan=sum(calm.plans.get(each) != rough.plans.get(each) for each in calm.taken),
        reports_lost_or_doubled=abs(calm.reports - rough.reports),
        texts=owed.total(),
        texts_repeated=sum(repeats.values()),
        texts_repeated_twice=sum(times > owed[text] for text, times in repeats.items()),
        texts_unlike_calm=len(received.keys() - owed.keys()),
        texts_missing=missing.total(),
        texts_missing_unrecorded=(missing - given_up).total(),
        sends_given_up=given_up.total(),
        server_errors=rough.answers.get("500", 0),
    )


def _counted(by_address: dict[str, list[str]]) -> Counter[tuple[str, str]]:
    return Counter((address, each) for address, values in by_address.items() for each in values)
