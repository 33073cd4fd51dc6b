"""One POST, tried again while that is worthwhile. Errors name the status and request id, never a body."""

import re
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import httpx

from engine.errors import ProviderError
from engine.providers.model import Deadline

T = TypeVar("T")

PAUSES = (0.5, 1.5)  # seconds before the second and third attempts, unless the server names its own
PASSING_STATUSES = {408, 409, 429}  # with 5xx, what the providers' own SDKs retry


def post(url: str, read: Callable[[httpx.Response], T], deadline: Deadline, **request: Any) -> T:
    """What `read` makes of the successful reply. `request` is httpx's headers, json or data."""
    response = _send_patiently(url, deadline, request)
    if not response.is_success:
        raise ProviderError(f"the request failed ({_describe(response)})")
    try:
        return read(response)
    except ProviderError as error:
        raise ProviderError(f"{error} ({_describe(response)})") from None
    except (AttributeError, LookupError, TypeError, ValueError):
        raise ProviderError(f"the reply had an unexpected shape ({_describe(response)})") from None


def _send_patiently(url: str, deadline: Deadline, request: dict[str, Any]) -> httpx.Response:
    response = _send(url, deadline, request)
    for usual_pause in PAUSES:
        if response.status_code not in PASSING_STATUSES and not response.is_server_error:
            break
        pause = _retry_after(response, usual_pause)
        if pause >= deadline.remaining:
            break
        time.sleep(pause)
        response = _send(url, deadline, request)
    return response


def _send(url: str, deadline: Deadline, request: dict[str, Any]) -> httpx.Response:
    try:
        return httpx.post(url, timeout=deadline.remaining, **request)
    except httpx.TimeoutException:
        raise ProviderError("timed out") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:  # their text can quote a header
        raise ProviderError(f"the request could not be made ({type(error).__name__})") from None


def _retry_after(response: httpx.Response, default: float) -> float:
    """The header holds either seconds or a date."""
    value = response.headers.get("retry-after", "")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return default


def _describe(response: httpx.Response) -> str:
    status = f"HTTP {response.status_code}"
    request_id = response.headers.get("x-request-id") or response.headers.get("request-id")
    return f"{status}, request id {request_id[:80]}" if request_id else status
