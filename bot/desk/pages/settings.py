"""The KVK's own prices and stock, which any officer edits, and its rating scheme, which an admin chooses."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from msgspec.structs import replace

from advisory import overrides as limits
from advisory.knowledge import Knowledge
from advisory.overrides import Overrides, Price, Scheme, applied, for_sale, is_unusual
from advisory.products import Product
from bot.clock import IST
from bot.desk.officer import Admin, Officer, SignedIn
from bot.desk.pages.common import show, typed
from bot.desk.rendering import redirect
from bot.reports.views import Refused
from bot.sheets import cells
from bot.store.kvk_knowledge import Outdated, overrides_of
from bot.wording.language import N_, Voice

PATH = "/desk/settings"
SCHEMES: dict[Scheme, str] = {"national": N_("National scheme"), "mpkv_six_tier": N_("MPKV's six classes")}

Revision = Annotated[int, Form(ge=0, lt=2**31 - 1)]

router = APIRouter(prefix=PATH)


@router.get("")
async def settings(request: Request, officer: SignedIn) -> Response:
    revision, overrides = await officer.service.read(overrides_of, officer.kvk_id)
    return _page(request, officer, revision, overrides)


@router.post("/prices")
async def prices(request: Request, officer: SignedIn, revision: Revision) -> Response:
    say, base, values = officer.say, officer.service.knowledge, await typed(request)
    _, before = await officer.service.read(overrides_of, officer.kvk_id)
    shown, today = for_sale(applied(base, before)), _today(officer)
    own, errors = {}, {}
    for name, product in shown.items():
        try:
            price = _price(values, product, today)
        except (cells.BadCell, ValueError):
            errors[name] = _how_to_price(say)
        else:
            if price and price != _price_of(base.products[name]):
                own[name] = price
    doubts = {
        name: f"{price.rs:g}/{price.bag_kg:g}"
        for name, price in own.items()
        if price != before.prices.get(name) and is_unusual(name, price, base)
    }
    if errors or any(values.get(f"sure:{name}") != asked for name, asked in doubts.items()):
        return _page(request, officer, revision, before, 422, values=values, errors=errors, doubts=doubts)
    lacking = frozenset(name for name in shown if f"stock:{name}" not in values)
    after = replace(before, prices=own, out_of_stock=lacking)
    changes = "; ".join(
        _in_trail(new) for name, new in for_sale(applied(base, after)).items() if new != shown[name]
    )
    return await _save(officer, revision, before, after, N_("Changed prices or stock"), changes)


@router.post("/ratings")
async def ratings(officer: Admin, revision: Revision, scheme: Annotated[Scheme, Form()]) -> Response:
    _, before = await officer.service.read(overrides_of, officer.kvk_id)
    after = replace(before, scheme=scheme)
    return await _save(officer, revision, before, after, N_("Chose a rating scheme"), SCHEMES[scheme])


async def _save(
    officer: Officer, revision: int, before: Overrides, after: Overrides, action: str, subject: str
) -> Response:
    service = officer.service
    if after == before:
        return redirect(PATH, officer.say("Nothing was changed."))
    try:
        await service.kvk_knowledge.save(
            service.writer,
            officer.kvk_id,
            revision,
            after,
            lambda connection: officer.record(connection, action, subject),
        )
    except Outdated:
        raise Refused("wrong_state") from None
    return redirect(PATH, officer.say("Saved. It holds for all advice from now on."))


def _page(
    request: Request, officer: Officer, revision: int, overrides: Overrides, status: int = 200, **form: object
) -> Response:
    base: Knowledge = officer.service.knowledge
    knowledge = applied(base, overrides)
    blank = {"values": _as_typed(for_sale(knowledge)), "errors": {}, "doubts": {}}
    return show(
        request,
        "settings",
        status,
        revision=revision,
        overrides=overrides,
        shipped=for_sale(base),
        bands=knowledge.ratings.bands,
        schemes=SCHEMES,
        today=_today(officer),
        **blank | form,
    )


def _as_typed(products: Mapping[str, Product]) -> dict[str, str]:
    values = {f"stock:{name}": "yes" for name, product in products.items() if product.in_stock}
    for name, product in products.items():
        if price := _price_of(product):
            boxes = {"rs": f"{price.rs:g}", "bag": f"{price.bag_kg:g}", "on": price.on.isoformat()}
            values |= {f"{box}:{name}": text for box, text in boxes.items()}
    return values


def _price(values: Mapping[str, str], shown: Product, today: date) -> Price | None:
    """A new price that is left under the old one's date is today's."""
    rs, bag, on = (values.get(f"{box}:{shown.name}", "") for box in ("rs", "bag", "on"))
    if not rs:
        return None
    rupees, bag_kg = (round(cells.measure(text, False).value, 2) for text in (rs, bag))
    price = Price(rupees, bag_kg, cells.day(on) if on else today)
    if price.on > today:
        raise ValueError("the date is yet to come")
    return replace(price, on=today) if price.on == shown.price_date and rupees != shown.price_rs else price


def _price_of(product: Product) -> Price | None:
    rs, bag_kg, on = product.price_rs, product.bag_kg, product.price_date
    return Price(rs, bag_kg, on) if rs and bag_kg and on else None


def _how_to_price(say: Voice) -> str:
    return say(
        "Give a price of Rs {low}-{high}, a bag of {small}-{large} kg, and a date no later than today.",
        low=limits.LOWEST_PRICE_RS,
        high=limits.HIGHEST_PRICE_RS,
        small=limits.SMALLEST_BAG_KG,
        large=limits.LARGEST_BAG_KG,
    )


def _in_trail(product: Product) -> str:
    price = _price_of(product)
    priced = f" ₹{price.rs:g}/{price.bag_kg:g} kg {price.on}" if price else ""
    return f"{product.name}{priced} {'✓' if product.in_stock else '✗'}"


def _today(officer: Officer) -> date:
    return officer.service.clock().astimezone(IST).date()
