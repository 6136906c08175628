"""Self-contained HTML pages. Every template extends `base.html`, and all values are escaped."""

from base64 import b64encode
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from goldspan.corpora.files.atomic import atomic_file
from goldspan.corpora.scripts import is_right_to_left, isolate, isolate_runs

from . import charts, highlight
from .passages import Passages, embed
from .wording import figure, percent, plural

# A page's content and passages. With its style and script, it stays under 15 MB.
PAGE_BYTES = 14_000_000

_TEMPLATES = Path(__file__).with_name("templates")


def write_page(path: str | Path, template: str, **context: Any) -> None:
    """Fill a template with `context` and write it to `path`, whole or not at all."""
    with atomic_file(path) as draft:
        draft.write_bytes(render_page(template, **context).encode())


def render_page(template: str, **context: Any) -> str:
    """Fill a template with `context`, and return the page.

    The page runs page.js, and then the script that has the template's name, if there is one.
    Its Content-Security-Policy lets nothing else run or load.
    """
    files = (_TEMPLATES / "page.js", (_TEMPLATES / template).with_suffix(".js"))
    script = "\n".join(file.read_text("utf-8") for file in files if file.exists())
    shared = {
        "passages": Passages(context.get("palette")),
        "page_bytes": PAGE_BYTES,
        "script": Markup(script),
        "script_hash": Markup(b64encode(sha256(script.encode()).digest()).decode()),
    }
    return _environment().get_template(template).render(shared | context)


def render_part(template: str, **context: Any) -> Markup:
    """Fill a template that is a piece of a page with `context`."""
    return Markup(_environment().get_template(template).render(context))


def _writing(text: str, language: str | None = None) -> Markup:
    """Return the attributes that give a user's text its direction and, if known, its language.

    A browser picks Chinese or Japanese forms of a character by the language.
    """
    if language is None and not text.isascii():
        from goldspan.syntax.language import detect_language

        language = detect_language(text)
    direction = Markup('dir="rtl"' if is_right_to_left(text) else 'dir="auto"')
    return direction + Markup(' lang="{}"').format(language) if language else direction


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(figure=figure, percent=percent, plural=plural)
    environment.filters.update(isolate=isolate, isolate_runs=isolate_runs)
    environment.globals.update(charts=charts, highlight=highlight.to_html, writing=_writing)
    environment.globals.update(embed=embed, partial=partial)
    return environment
