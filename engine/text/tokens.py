"""Token counts that need no tokenizer."""

import math
import re

# Characters a token holds, by script. Vocabularies favour ASCII, then other alphabets.
ASCII_CHARS_PER_TOKEN = 4
ALPHABET_CHARS_PER_TOKEN = 2.5
TOKENS_PER_WIDE_CHAR = 0.85
TOKENS_PER_WORD = 1.33
WINDOW_BYTES_PER_TOKEN = 3.5

# Han, kana, Hangul, their punctuation, and emoji: about a token each.
_WIDE_RUN = "[\u2600-\u27bf\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U0001f000-\U0003ffff]+"


def estimate_tokens(text: str) -> int:
    """Estimate what `text` costs a language model, weighing each script on its own."""
    wide = 0
    if not text.isascii():
        narrow = re.sub(_WIDE_RUN, "", text)
        wide, text = len(text) - len(narrow), narrow
    ascii_chars = len(text.encode("ascii", "ignore"))
    by_length = ascii_chars / ASCII_CHARS_PER_TOKEN + (len(text) - ascii_chars) / ALPHABET_CHARS_PER_TOKEN
    by_words = len(text.split()) * TOKENS_PER_WORD
    return math.ceil(max(by_length, by_words) + wide * TOKENS_PER_WIDE_CHAR)


def window_tokens(text: str) -> int:
    """Estimate what `text` adds to a live window, exactly as plugin/lib/window.js does.

    The plugin measures the whole window on every turn, so this rule is cheap, and it errs high.
    Whatever is added to the plugin's figures must be measured by it.
    """
    return math.ceil(len(text.encode(errors="replace")) / WINDOW_BYTES_PER_TOKEN)
