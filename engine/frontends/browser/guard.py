"""Keeps out whatever else can reach a port on this machine: other users, and pages in the same browser."""

import secrets
from typing import Any

from flask import Flask, Response, render_template, request

_STYLE = "/static/style.css"  # it needs no token, so that a refusal can be read as easily as any page
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",  # or what is forgotten would live on in the browser's cache
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask, token: str, port: int) -> None:
    """The token rides in every address. A cookie would also be sent to every other server on loopback."""
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    @app.before_request
    def refuse_strangers() -> Response | None:
        host = request.headers.get("Host", "").lower()
        if host not in hosts or request.origin not in (None, f"http://{host}"):
            return _refusal("The memory browser answers only its own pages, on this machine.")
        if request.path == _STYLE:
            return None
        if not secrets.compare_digest(request.args.get("token", "").encode(), token.encode()):
            return _refusal("Open the whole address that `engine ui` printed. It changes at each start.")
        return None

    @app.url_defaults
    def add_token(_endpoint: str, values: dict[str, Any]) -> None:
        values["token"] = token

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _refusal(reason: str) -> Response:
    return Response(render_template("refused.html", reason=reason), 403)
