"""Fills in the HTML templates in this folder."""

from typing import Any

from korean_tok.report.plot import Plot
from korean_tok.report.tables import BestCell, split_cell
from korean_tok.support.visible import make_printable


def _draw_svg(plot: Plot) -> str:
    from korean_tok.report.drawing import draw_svg  # matplotlib is slow to import

    return draw_svg(plot)


def render(template: str, **values: Any) -> str:
    """Return the page that the named template makes of `values`, all of which are escaped."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("korean_tok.report", ""),
        autoescape=True,
        trim_blocks=True,
    )
    environment.filters["printable"] = make_printable
    environment.filters["split_cell"] = split_cell
    environment.filters["svg"] = _draw_svg
    environment.tests["best"] = lambda cell: isinstance(cell, BestCell)
    # A page may hold every gold sentence as JSON, so keep that compact.
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.get_template(template).render(**values).lstrip()
