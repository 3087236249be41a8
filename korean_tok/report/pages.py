"""HTML from the templates in this folder. Every value is escaped."""

from typing import Any

from korean_tok.support.visible import make_printable


def render(template: str, **values: Any) -> str:
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("korean_tok.report", ""),
        autoescape=True,
        trim_blocks=True,
    )
    pages.filters["printable"] = make_printable
    pages.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return pages.get_template(template).render(**values).lstrip()
