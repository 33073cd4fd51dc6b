"""One POST, tried again while that is worthwhile. Errors name the status and request id, never a body."""

import re
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import httpx

from engine.errors import ProviderError
from engine.models.llm.model import Deadline

T = TypeVar("T")

PAUSES = (0.5, 1.5)  # seconds before the second and third attempts, unless the server names its own
TRANSIENT_STATUSES = {408, 409, 429}  # with 5xx, what the providers' own SDKs retry
NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
RETRY_DELAY = re.compile(rf'"retryDelay":\s*"({NUMBER.pattern})s"')
QUOTA_SPENT = re.compile(r'"(?:code|type)":\s*"(?:insufficient_quota|usage_limit_reached)"')


class _ConnectionDropped(ProviderError):
    pass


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
    for usual_pause in PAUSES:
        try:
            response = _send(url, deadline, request)
        except _ConnectionDropped:
            if usual_pause >= deadline.remaining:
                raise
            time.sleep(usual_pause)
            continue
        if not _is_worth_retrying(response):
            return response
        pause = _pause_asked_for(response, usual_pause)
        if pause >= deadline.remaining:
            return response
        time.sleep(pause)
    return _send(url, deadline, request)


def _send(url: str, deadline: Deadline, request: dict[str, Any]) -> httpx.Response:
    try:
        return httpx.post(url, timeout=deadline.remaining, **request)
    except httpx.TimeoutException:
        raise ProviderError("timed out") from None
    except (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError):
        raise _ConnectionDropped("the connection was dropped") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:  # their text can quote a header
        raise ProviderError(f"the request could not be made ({type(error).__name__})") from None


def _is_worth_retrying(response: httpx.Response) -> bool:
    if response.is_success or QUOTA_SPENT.search(response.text):
        return False
    if (advice := response.headers.get("x-should-retry")) in ("true", "false"):
        return bool(advice == "true")
    return response.status_code in TRANSIENT_STATUSES or response.is_server_error


def _pause_asked_for(response: httpx.Response, default: float) -> float:
    """The seconds that a header asks us to wait, or that Gemini asks for in its body."""
    if NUMBER.fullmatch(milliseconds := response.headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if NUMBER.fullmatch(retry_after := response.headers.get("retry-after", "")):
        return float(retry_after)
    if delay := RETRY_DELAY.search(response.text):
        return float(delay[1])
    try:
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError:
        return default


def _describe(response: httpx.Response) -> str:
    status = f"HTTP {response.status_code}"
    request_id = response.headers.get("x-request-id") or response.headers.get("request-id")
    return f"{status}, request id {request_id[:80]}" if request_id else status
