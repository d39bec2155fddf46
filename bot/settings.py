"""What an operator sets, in environment variables or a `.env` file."""

import re
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

ENV_PREFIX = "BHUMITRA_"


def _default_database_url() -> str:
    return f"sqlite:///{user_data_path('bhumitra', appauthor=False) / 'bhumitra.db'}"


def _fits_telegram(secret: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,256}", secret.get_secret_value()):
        raise ValueError("Telegram takes 1 to 256 of the characters A-Z, a-z, 0-9, _ and -")
    return secret


def _base_url(url: str) -> str:
    return str(HttpUrl(url)).rstrip("/")


def _is_url(url: SecretStr) -> SecretStr:
    HttpUrl(url.get_secret_value())
    return url


BaseUrl = Annotated[str, AfterValidator(_base_url)]
LogLevel = Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX,
        env_file=".env",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        hide_input_in_errors=True,
    )

    database_url: str = Field(default_factory=_default_database_url, repr=False)
    public_url: BaseUrl | None = None
    telegram_token: SecretStr | None = None
    telegram_secret: Annotated[SecretStr, AfterValidator(_fits_telegram)] | None = None
    telegram_api_url: BaseUrl = "https://api.telegram.org"
    sms_secret: SecretStr | None = None
    sms_gateway_url: Annotated[SecretStr, AfterValidator(_is_url)] | None = None  # its query may hold a key
    sms_gateway_token: SecretStr | None = None
    log_level: LogLevel = "INFO"

    def secrets(self) -> list[str]:
        """The values that no log may show."""
        return [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]
