"""Adds the API and its OpenAPI document to the service. Every route of the API needs a key."""

from functools import cache
from typing import Any

import msgspec
from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.openapi.utils import get_openapi
from fastapi.responses import JSONResponse

from bot.api import advice, reports, schemas
from bot.api.intake import MAX_BODY_BYTES, caller


def mount(app: FastAPI) -> None:
    api = APIRouter(
        prefix="/api/v1",
        dependencies=[Depends(caller)],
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
