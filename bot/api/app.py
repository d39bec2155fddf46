"""Adds the API and its OpenAPI document to the service. Every route of the API needs a key."""

from collections.abc import AsyncIterator
from functools import cache
from typing import Any

import msgspec
from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.openapi.utils import get_openapi
from fastapi.responses import JSONResponse

from bot.api import advice, reports, schemas
from bot.api.intake import MAX_BODY_BYTES, Calling, caller
from bot.reports.views import Refused
from bot.sheets import wording
from bot.sheets.problems import SheetError

REFUSALS = {
    "key_reused": "That Idempotency-Key was used for a different request.",
    "wrong_state": "The upload's status does not allow that.",
}


def mount(app: FastAPI) -> None:
    api = APIRouter(
        prefix="/api/v1",
        dependencies=[Depends(caller), Depends(_explaining)],
        max_body_size=MAX_BODY_BYTES,
        default_response_class=Response,
    )
    api.include_router(advice.router)
    api.include_router(reports.router)
    app.include_router(api)

    @cache
    def document() -> dict[str, Any]:
        described = get_openapi(title="Bhumitra", version="1", routes=api.routes)
        _, shapes = msgspec.json.schema_components(schemas.SHAPES, ref_template=schemas.REFERENCE)
        described["components"]["schemas"] = shapes | {"Sample": schemas.SAMPLE}
        return described

    async def openapi(_: Request) -> Response:
        return JSONResponse(document())

    app.add_route("/openapi.json", openapi, ["GET"], include_in_schema=False)


async def _explaining(caller: Calling) -> AsyncIterator[None]:
    try:
        yield
    except SheetError as error:
        status = 413 if error.problem.cause.startswith("too_") else 422
        raise HTTPException(status, wording.located(caller.say, error.problem)) from None
    except Refused as refused:
        raise HTTPException(409, REFUSALS.get(refused.cause, refused.cause)) from None
