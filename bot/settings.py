"""What an operator sets, in environment variables or a `.env` file."""

from typing import TYPE_CHECKING, Annotated, Literal

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from bot.channels import gateways
from bot.channels.gateway import ENV_PREFIX as ENV_PREFIX
from bot.channels.gateway import BaseUrl, Options, PlainSecret

if TYPE_CHECKING:
    GatewayOptions = Options
else:
    GatewayOptions = gateways.all_options()


def _default_database_url() -> str:
    return f"sqlite:///{user_data_path('bhumitra', appauthor=False) / 'bhumitra.db'}"


def _is_database_url(url: str) -> str:
    """Checked here, since the driver's own complaint would quote a password that it took for the host."""
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        raise ValueError("write sqlite:///FILE or postgresql://USER:PASSWORD@HOST:PORT/NAME") from None
    if parsed.get_backend_name() not in ("sqlite", "postgresql", "postgres"):
        raise ValueError("it must start with sqlite:// or postgresql://")
    if "@" in (parsed.host or ""):
        raise ValueError("write an @ in the password as %40")
    return url


DatabaseUrl = Annotated[str, AfterValidator(_is_database_url)]
LogLevel = Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)]


class Settings(BaseSettings, GatewayOptions):
    """Each SMS gateway's settings are declared in its own file."""

    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX,
        env_file=".env",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        hide_input_in_errors=True,
    )

    database_url: DatabaseUrl = Field(default_factory=_default_database_url, repr=False)
    telegram_token: SecretStr | None = None
    telegram_secret: PlainSecret | None = None
    telegram_api_url: BaseUrl = "https://api.telegram.org"
    sms_send_by: str | None = None
    sms_keyword: Annotated[str, Field(pattern=r"^\S+$")] | None = None
    sms_daily_parts: Annotated[int, Field(ge=1, le=10**9)] | None = None
    sms_reply_percent: Annotated[int, Field(ge=0, le=99)] = 30
    metrics_token: SecretStr | None = None
    retention_days: Annotated[int, Field(ge=30, le=36_500)] = 180  # outlasts any repeated message
    log_level: LogLevel = "INFO"

    @field_validator("sms_send_by")
    @classmethod
    def _one_way_out(cls, name: str | None, info: ValidationInfo) -> str | None:
        able = [each.name for each in gateways.configured(info.data) if each.sends]
        if name not in able and (name or len(able) > 1):
            raise ValueError(
                f"name one of the gateways that are set up to send: {', '.join(able) or 'none is'}"
            )
        return name

    def secrets(self) -> list[str]:
        """The values that no log may show."""
        return [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]
