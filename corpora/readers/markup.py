"""Replaces the HTML that review sites leave in their text."""

import html.entities
import re

_BLOCKS = "br|p|div|hr|li|ul|ol|blockquote|h[1-6]"
_INLINE = "a|b|i|u|em|strong|span|font|sup|sub|small|img"
# Only known tags, and only attributes with values, so that `<3` and `a <b and c> d` stay.
_REST = r"""(?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
_MARKUP = re.compile(
    rf"</?(?:(?P<block>{_BLOCKS})|{_INLINE}){_REST}"
    r"|&(?:amp;){0,3}(?P<entity>#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,30});",
    re.IGNORECASE,
)


def clean_markup(text: str) -> str:
    r"""Make line breaks of block tags and characters of entities, and drop inline tags.

    >>> clean_markup("<i>Up</i> &amp; away<br />I <3 it")
    'Up & away\nI <3 it'
    """
    text = text.replace("<br />", "\n")  # By far the commonest, and the expression is slow.
    return _MARKUP.sub(_replacement, text) if "<" in text or "&" in text else text


def _replacement(match: re.Match[str]) -> str:
    entity = match["entity"]
    if entity is None:
        return "\n" if match["block"] else ""
    if entity[0] == "#":
        return html.unescape(f"&{entity};")
    return html.entities.html5.get(f"{entity};", f"&{entity};")
