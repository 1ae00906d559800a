"""A resource's text, which is its description or body: plain, and of a limited length."""

import html.entities
import re

import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import limits
from folkgraph.errors import InputError

_BINARY = r"[\x00-\x08\x0e-\x1a\x1c-\x1f]"  # white space and the escape of a pasted terminal are not binary
_BLOCKS = "p|div|br|hr|li|ul|ol|dl|dt|dd|h[1-6]|pre|blockquote|table|tr|td|th|section|article|figure|img"
# Prose may mention `<b>` or `a<b`, but it seldom closes an element.
_MARKUP = rf"(?i)</({_BLOCKS}|a|b|i|em|strong|span|code)>|\S\s*<br ?/?>|^\s*<p>"


def checked_text(text: str | None, what: str = "text") -> str | None:
    """Text that was typed or sent: trimmed, and None if it is blank. Binary or over-long text is refused."""
    if text is None:
        return None
    if not isinstance(text, str):
        raise InputError(f"The {what} is a {type(text).__name__}, but must be a string. Convert it first.")
    if len(text := text.strip()) > limits.TEXT_CHARACTERS:
        size = f"{len(text):,} characters, but may have at most {limits.TEXT_CHARACTERS:,}"
        raise InputError(f"The {what} has {size}. Give only its beginning.")
    if found := re.search(f"{_BINARY}|[\ud800-\udfff]", text):
        raise InputError(f"The {what} holds binary data ({found[0]!a} at position {found.start()}). Give plain text.")
    return text or None


def without_markup(texts: pa.Array, *, all_html: bool = False) -> pa.Array:
    """Those of the texts that are HTML become plain text."""
    marked = (pc.is_valid(texts) if all_html else pc.match_substring_regex(texts, _MARKUP)).fill_null(False)
    if not marked.true_count:
        return texts
    plain = texts.filter(marked)
    for pattern, replacement in (
        (rf"(?is)<(?:!--.*?--|script\b.*?</script|style\b.*?</style|/?(?:{_BLOCKS})\b[^<>]*)>", " "),
        (r"</?[a-zA-Z][^<>]*>", ""),
        (r"\s\s+|[\t\r\n]", " "),
    ):
        plain = pc.replace_substring_regex(plain, pattern, replacement)
    return pc.replace_with_mask(texts, marked, unescaped(plain))


def unescaped(texts: pa.Array) -> pa.Array:
    """With HTML's character references decoded. One without a semicolon, as in the address `?a&copy=2`, is text."""
    escaped = pc.match_substring_regex(texts, r"&#?\w+;").fill_null(False)
    if not escaped.true_count:
        return texts
    decoded = [_REFERENCE.sub(_character, text) for text in texts.filter(escaped).to_pylist()]
    return pc.replace_with_mask(texts, escaped, pa.array(decoded, texts.type))


_REFERENCE = re.compile(r"&(#\d{1,8};|#[xX][0-9a-fA-F]{1,8};|\w{1,32};)")


def _character(reference: re.Match[str]) -> str:
    name = reference[1]
    return html.unescape(reference[0]) if name[0] == "#" else html.entities.html5.get(name, reference[0])


def fitted(texts: pa.Array) -> tuple[pa.Array, int]:
    """Texts from a file, made such that `checked_text` takes them, and how many had to be cut."""
    if pc.match_substring_regex(texts, _BINARY).true_count:
        texts = pc.replace_substring_regex(texts, _BINARY, " ")
    texts = pc.utf8_trim_whitespace(texts)
    if cut := pc.greater(pc.utf8_length(texts), limits.TEXT_CHARACTERS).true_count:
        texts = pc.utf8_rtrim_whitespace(pc.utf8_slice_codeunits(texts, 0, limits.TEXT_CHARACTERS))
    return texts, cut
