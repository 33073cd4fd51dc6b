"""JSON by Python's C module alone. `json` imports `re`, which takes as long as starting Python."""

from _json import encode_basestring_ascii, make_encoder, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_float, parse_int, parse_constant = float, int, float


def loads(text: str) -> "Any":
    try:
        return make_scanner(_Options)(text.strip(), 0)[0]  # type: ignore[arg-type]
    except (StopIteration, SystemError):  # its own error's class is in `json`
        raise ValueError("not JSON") from None


def dumps(value: object) -> str:
    return "".join(
        make_encoder(None, str, encode_basestring_ascii, None, ":", ",", False, False, True)(value, 0)
    )
