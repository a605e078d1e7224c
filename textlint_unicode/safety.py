"""When the text around a fault makes a safe fix unsafe, or any fix harmful."""

from .model import Context, Fault

_CLOSING_QUOTES = {
    **{quote: quote for quote in "'\"`"},
    "‘": "’",
    "“": "”",
    "«": "»",
    "„": "“”",
    "「": "」",
}
_MARKUP = frozenset("@#*_~`[]<>|\\{}$&:/!=+-%^()")


def caution(text: str, fault: Fault, replacement: str, context: Context) -> str | None:
    """Why this safe fix is not safe here."""
    start, end = fault.start, fault.end
    before, after = text[start - 1 : start], text[end : end + 1]
    if end - start == 1 or len(replacement) <= 1:
        in_quotes = after and after in _CLOSING_QUOTES.get(before, "")
        if in_quotes or (context.dataset_value and len(text) == 1):
            return "it stands alone in quotes, so it is being named"
    if not replacement:
        if "\u200b" in text[start:end] and (before in _MARKUP or after in _MARKUP):
            return "beside markup, it may be there to stop a mention or to close emphasis"
        if before == "." and after.isalpha():
            return "it may be there to stop a name from becoming a link"
    return None


def is_harmful(text: str, fault: Fault, context: Context) -> bool:
    """Whether the fix would change what its neighbours mean."""
    before, after = text[fault.start - 1 : fault.start], text[fault.end : fault.end + 1]
    if before == "\\" and context.program_source:
        return True
    # Bringing two invalid bytes or surrogate halves together could spell a new character.
    return not fault.replacement and "\ud800" <= before <= "\udfff" and "\ud800" <= after <= "\udfff"
