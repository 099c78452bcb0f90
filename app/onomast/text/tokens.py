"""Token counts without a tokenizer. They err on the high side, because they decide what fits a window."""


def source_tokens(text: str) -> int:
    """Old spelling and OCR noise break into many tokens."""
    return len(text.encode()) * 2 // 5 + 1


def instruction_tokens(text: str) -> int:
    return len(text.encode()) * 2 // 7 + 12
