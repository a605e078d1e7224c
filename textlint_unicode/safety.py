"""When the text around a fault makes a safe fix unsafe, or any fix harmful."""

from .model import Context, Fault

_CLOSING_QUOTES = {
    **{quote: quote for quote in "'\"`"},
    "‘": "’",
    "“": "”",
    "«": "»",
    "»": "«",
    "„": "“”",
    "「": "」",
    "『": "』",
}
_MARKUP = frozenset("@#*_~`[]<>|\\{}$&:/!=+-%^()")
#: People keep these apart with an invisible character, since together they open or close something.
_DELIMITERS = frozenset({"*/", "/*", "//", "--", "->", "?>", "</", "<!", "]]", "${", "#{", "{{", "}}", "{%", "%}"})
_VOCABULARIES = frozenset({"tokenizer.json", "vocab.json", "vocab.txt", "merges.txt", "added_tokens.json"})


def caution(text: str, fault: Fault, replacement: str, context: Context) -> str | None:
    """Why this safe fix is not safe here."""
    start, end = fault.start, fault.end
    before, after = text[start - 1 : start], text[end : end + 1]
    if end - start == 1 or len(replacement) <= 1:
        padded = before.isspace() and after.isspace()
        opening, closing = (text[start - 2 : start - 1], text[end + 1 : end + 2]) if padded else (before, after)
        in_quotes = closing and closing in _CLOSING_QUOTES.get(opening, "")
        if in_quotes or (context.dataset_value and len(text) == 1):
            return "it stands alone in quotes, so it is being named"
    if context.dataset_value and text.startswith(('{"', '[{"')):
        return "the value is JSON itself, whose keys could merge"
    if not replacement:
        if before in _MARKUP or (after in _MARKUP and (before or text[start] != "\ufeff")):
            return "beside markup, it may be there to stop a mention or to close emphasis"
        if before == "." and after.isalpha():
            return "it may be there to stop a name from becoming a link"
    return None


def is_vocabulary(path: str) -> bool:
    return path.rpartition("/")[2] in _VOCABULARIES


def is_harmful(text: str, fault: Fault, context: Context) -> bool:
    """Whether the fix would change what its neighbours mean."""
    before, after = text[fault.start - 1 : fault.start], text[fault.end : fault.end + 1]
    if context.program_source and (before == "\\" or (not fault.replacement and before + after in _DELIMITERS)):
        return True
    # Bringing two invalid bytes or surrogate halves together could spell a new character.
    return not fault.replacement and "\ud800" <= before <= "\udfff" and "\ud800" <= after <= "\udfff"
