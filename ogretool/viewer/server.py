"""The local server. It answers only its own page, reads only what the opened assets name, and writes only to paint."""

import contextvars
import secrets
import socketserver
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import parse_qsl

from ogretool.core.errors import JobError
from ogretool.viewer.gallery import Gallery, packed_answer
from ogretool.viewer.page_files import MEDIA_TYPES, page_files

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64
    # On Windows this would let two servers share a port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, gallery: Gallery, port: int = 0) -> None:
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except OSError as error:
            raise JobError(
                f"cannot listen on port {port}: {error.strerror}; without --port, any free one is used"
            ) from None
        self.gallery = gallery
        self.easel = None
        if gallery.can_paint:
            from ogretool.viewer.easel import Easel

            self.easel = Easel(gallery)
        self.files = page_files()
        self.token = secrets.token_urlsafe(16)
        self.hosts = [f"{name}:{self.server_address[1]}" for name in (_LOOPBACK, "localhost")]
        self._context = contextvars.copy_context()

    @property
    def address(self) -> str:
        return f"http://{self.hosts[0]}/{self.token}/"

    def finish_request(self, request: Any, client_address: Any) -> None:
        # A new thread would start with the default limits, and not with those of `--max`.
        self._context.copy().run(super().finish_request, request, client_address)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a tab was closed
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        token, name, arguments = self._parts()
        if not self._is_from_the_page(token):
            self.send_error(HTTPStatus.FORBIDDEN, explain="Open the whole address that ogretool printed")
        elif name in self.server.files:
            self._send(self.server.files[name], f"{MEDIA_TYPES[PurePosixPath(name).suffix]}; charset=utf-8")
        elif name.startswith("data/"):
            answer = self.server.gallery.answer(name.removeprefix("data/"), arguments)
            self._send(answer)
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        """A refusal closes the connection, so its body is never read."""
        token, name, arguments = self._parts()
        easel, route = self.server.easel, name.removeprefix("paint/")
        if not (easel and self.headers["Origin"] and self._is_from_the_page(token)):
            self.send_error(HTTPStatus.FORBIDDEN, explain="Only the page of `ogretool view --paint` can save")
            return
        try:
            size = easel.body_size(route, arguments)
        except JobError:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        if self.headers.get("Content-Length", "0") != str(size) or self.headers["Transfer-Encoding"]:
            self.send_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, explain=f"This request takes {size} bytes")
        elif len(body := self.rfile.read(size)) == size:  # else the tab was closed half way
            self._send(packed_answer(lambda: easel.answer(route, arguments, body)))

    def _parts(self) -> tuple[str, str, dict[str, str]]:
        """The token, the name after it, and the arguments."""
        path, _, query = self.path.partition("?")
        token, _, name = path.removeprefix("/").partition("/")
        return token, name or "index.html", dict(parse_qsl(query, keep_blank_values=True))

    def _is_from_the_page(self, token: str) -> bool:
        host = self.headers["Host"]
        is_own_origin = host in self.server.hosts and self.headers["Origin"] in (None, f"http://{host}")
        return is_own_origin and secrets.compare_digest(token.encode(), self.server.token.encode())

    def _send(self, data: bytes, media_type: str = "application/octet-stream") -> None:
        self.send_response(HTTPStatus.OK)
        for name, value in (_HEADERS | {"Content-Type": media_type, "Content-Length": str(len(data))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are of no interest, and their addresses hold the token."""
