"""A TLS server on loopback, and name resolution that leads nowhere else.

Clients keep their real host names, so the SDKs pick hosts exactly as they would for Azure.
"""

import json
import socket
import ssl
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import trustme

SERVED_DOMAINS = (
    "dfs.core.windows.net",
    "blob.core.windows.net",
    "purview.azure.com",
    "azure.com",
    "microsoft.com",
    "dev.azuresynapse.net",
    "vault.azure.net",
    "lakezone.test",
)
_resolve = socket.getaddrinfo


def resolver(port=None, has_record=lambda host: True):
    """A replacement for socket.getaddrinfo. Served names go to the port, and no other name resolves."""

    def getaddrinfo(host, service, *args, **kwargs):
        if host in ("127.0.0.1", "localhost"):
            return _resolve("127.0.0.1", service, *args, **kwargs)
        if port and str(host).partition(".")[2] in SERVED_DOMAINS and has_record(host):
            return _resolve("127.0.0.1", port, *args, **kwargs)
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    return getaddrinfo


@dataclass
class Request:
    method: str
    host: str
    path: str
    query: dict
    headers: dict
    body: bytes
    target: str = ""  # as it was sent. `query` keeps only the last value of a repeated parameter

    @property
    def writes(self):
        return self.method not in ("GET", "HEAD")


@dataclass
class Response:
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: object = None


HANG_UP = Response(0)


class Server:
    def __init__(self, answer, ca_file):
        authority = trustme.CA()
        authority.cert_pem.write_to_path(ca_file)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(*(f"*.{domain}" for domain in SERVED_DOMAINS)).configure_cert(context)
        self.answer = answer
        self.ca_file = ca_file
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.socket = context.wrap_socket(self._http.socket, server_side=True, do_handshake_on_connect=False)
        self._http.socket.listen(128)
        self._http.owner = self
        self.port = self._http.server_address[1]
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        query = dict(parse_qsl(url.query))
        response = self.server.owner.answer(
            Request(self.command, headers["host"], unquote(url.path), query, headers, body, self.path)
        )
        if response is HANG_UP:
            self.close_connection = True
            return
        content = b"" if response.body is None or self.command == "HEAD" else response.body
        is_json = not isinstance(content, bytes)
        content = json.dumps(content).encode() if is_json else content
        self.send_response(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        if is_json:
            self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_HEAD = do_PUT = do_PATCH = do_POST = do_DELETE = _serve

    def log_message(self, *args):
        pass
