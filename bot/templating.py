"""What the desk's pages and the training reports share: strict, escaped templates that speak a language."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.wording.language import Voice


def templates_in(package: str, say: Voice) -> Environment:
    templates = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["say"] = say
    return templates
