"""The web server behind `listn review`. It answers only its own page, on this machine."""

import logging
import secrets
import socket
import threading
from typing import Any
from urllib.parse import urlsplit

from filelock import Timeout
from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from listn.explorer.page import render
from listn.labels.annotations import SETTLED
from listn.labels.sheets import Entry
from listn.messages import InputError
from listn.review.context import Context, Filters
from listn.review.desk import Desk, checked_name
from listn.study import Study

LOOPBACK = "127.0.0.1"
# With any port, since a tunnel may end at another.
OWN_HOSTS = (LOOPBACK, "localhost", "::1")
MOST_LINES, MOST_BYTES = 200, 2**20
HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def _guard(app: Flask, token: str) -> None:
    """There is no cookie, since browsers send those to every port of a host."""

    @app.before_request
    def refuse_strangers() -> None:
        given = request.headers.get("X-Token") or request.args.get("token", "")
        own_origin = f"http://{request.host}"
        is_a_visit = request.path == "/" and request.headers.get("Sec-Fetch-Dest") == "document"
        is_foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        if (
            urlsplit(own_origin).hostname not in OWN_HOSTS
            or request.headers.get("Origin", own_origin) != own_origin
            or (is_foreign and not is_a_visit)
        ):
            abort(403, "Only this page may ask, and only at localhost or 127.0.0.1.")
        if not secrets.compare_digest(given.encode(), token.encode()):
            abort(
                403, "Open the whole address that `listn review` printed. It is new at each start."
            )

    @app.after_request
    def with_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    def plain(text: object, status: int) -> Response:
        return Response(str(text), status, mimetype="text/plain")

    app.register_error_handler(HTTPException, lambda error: plain(error.description, error.code))
    for fault in (InputError, OSError, Timeout):
        app.register_error_handler(fault, lambda error: plain(error, 400))


def _text(name: str) -> str:
    sent = request.get_json()
    value = sent.get(name, "") if isinstance(sent, dict) else None
    if not isinstance(value, str):
        abort(400, f"`{name}` must be text.")
    return value.encode(errors="replace").decode()


def create_app(study: Study, annotator: str | None, token: str) -> Flask:
    """With no `annotator`, the page asks for a name."""
    desk, context, at_desk = Desk(study), Context(study), threading.Lock()
    data, app = desk.page_data(), Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MOST_BYTES
    _guard(app, token)
    communities = study.presence()["community"].unique().sort().to_list()
    if annotator:
        desk.ledger(checked_name(annotator)).entries()

    def who() -> str:
        return annotator or checked_name(_text("annotator").strip())

    def queue() -> dict[str, Any]:
        return desk.queue(who(), _text("skipped").split(","), _text("order") == "others")

    def parts() -> dict[str, str]:
        return {part: _text(part) for part in Entry._fields if part in request.get_json()}

    @app.get("/")
    def page() -> str:
        review = {
            "annotator": annotator,
            "annotators": desk.annotators(),
            "communities": communities,
        }
        return render(data | {"review": review})

    @app.post("/api/queue")
    def next_words() -> dict[str, Any]:
        with at_desk:
            return queue()

    @app.post("/api/change")
    def change() -> dict[str, Any]:
        with at_desk:
            desk.change(who(), _text("word"), parts())
            return queue()

    @app.post("/api/undo")
    def undo() -> dict[str, Any]:
        with at_desk:
            word = desk.ledger(who()).undo()
            return queue() | {"undone": word}

    @app.post("/api/word")
    def word() -> dict[str, Any]:
        with at_desk:
            return desk.describe(
                who() if annotator or _text("annotator") else None, desk.term(_text("word"))
            )

    @app.post("/api/consensus")
    def consensus() -> dict[str, Any]:
        with at_desk:
            return desk.consensus(who())

    @app.post("/api/settle")
    def settle() -> dict[str, Any]:
        with at_desk:
            name = who()
            desk.change(SETTLED, _text("word"), parts())
            return desk.consensus(name)

    @app.post("/api/uses")
    def uses() -> dict[str, Any]:
        beside = _text("beside").strip() and desk.term(_text("beside"))
        filters = Filters(_text("community"), _text("step"), _text("subgroup"), beside)
        start, count = (
            int(text) if text.isdecimal() else 0
            for text in (_text("start")[:9], _text("count")[:9])
        )
        return context.lines(desk.term(_text("word")), filters, start, min(count, MOST_LINES))

    @app.post("/api/collocates")
    def collocates() -> dict[str, list[str]]:
        return context.collocates(desk.term(_text("word")))

    return app


def serve(study: Study, annotator: str | None, port: int) -> None:
    token = secrets.token_urlsafe(24)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used ({error.strerror}). Choose another `--port`."
        ) from None
    port, app = listener.getsockname()[1], create_app(study, annotator, token)
    # Its log of requests would hold the token.
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server(LOOPBACK, port, app, threaded=True, fd=listener.fileno())
    print(
        f"Open http://{LOOPBACK}:{port}/?token={token}\n"
        "From another computer, first run there: "
        f"ssh -L {port}:{LOOPBACK}:{port} {socket.gethostname()}\n"
        "Each label is saved at once. Ctrl-C stops this; then run the workflow for the glossary.",
        flush=True,
    )
    server.serve_forever()
