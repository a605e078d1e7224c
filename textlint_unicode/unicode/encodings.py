"""What is known of legacy encodings."""


def is_single_byte(encoding: str) -> bool:
    """Only such an encoding can decode a fragment: in others it may start in the middle of a character."""
    return len(b"\xe0\xe1\xe2\xe3".decode(encoding, "replace")) == 4
