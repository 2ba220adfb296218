"""The page's routes. Every request needs the token, this machine's own Host, and no foreign Origin."""

import secrets
from collections.abc import Callable
from typing import Any

import cv2
import flask
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.commands import command_line
from edgegauge.core.errors import InputError
from edgegauge.grading.session import OutOfDate, Session
from edgegauge.io.outputs import encode_png
from edgegauge.weight_fitting.records import KINDS

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def make_app(session: Session, token: str, on_finish: Callable[[], None]) -> flask.Flask:
    """The application for one session. `on_finish` is called once the last page has been sent."""
    app = flask.Flask(__name__)
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=1 << 16)

    @app.before_request
    def admit() -> None:
        request = flask.request
        own_origin = f"http://{request.host}"
        has_token = secrets.compare_digest(request.args.get("token", "").encode(), token.encode())
        if not has_token or request.headers.get("Origin", own_origin) != own_origin:
            flask.abort(403, "Open the address that edgegauge grade printed. It changes at each start.")

    @app.after_request
    def harden(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(ValueError)
    @app.errorhandler(OSError)
    def explain(error: Exception) -> tuple[dict[str, str], int]:
        cause = error.for_command_line if isinstance(error, InputError) else getattr(error, "strerror", error)
        return {"error": str(cause)}, 400 if isinstance(error, ValueError) else 507

    @app.errorhandler(OutOfDate)
    def bring_up_to_date(error: OutOfDate) -> tuple[dict[str, Any], int]:
        return {"error": error.cause, "state": session.state(error.method)}, 409

    @app.get("/")
    def page() -> str:
        return flask.render_template(
            "grade.html", token=token, grades_file=session.grades_path.name, weights_file=session.weights_path.name
        )

    @app.get("/state")
    def state() -> dict[str, Any]:
        return session.state(_method() if flask.request.args.get("method") else None)

    @app.post("/answer/<name>")
    def answer(name: str) -> dict[str, Any]:
        task, body = session.by_name.get(name) or flask.abort(404), flask.request.get_json()
        if not isinstance(body, dict) or "answer" not in body:
            raise ValueError("the request holds no answer")
        session.answer(name, body["answer"])
        return session.state(task.method)

    @app.post("/undo/<name>")
    def undo(name: str) -> dict[str, Any]:
        task = session.by_name.get(name) or flask.abort(404)
        taken_back = session.undo(name, flask.request.args.get("revision", type=int))
        return {**session.state(task.method, task), "taken_back": {"answer": taken_back}}

    @app.post("/finish")
    def finish() -> flask.Response:
        fitted = session.finish()
        words = {
            "basis": fitted.basis(),
            "held_out_lines": fitted.held_out_lines(),
            "command": command_line("compare", "IMAGES", "TRUTH", *fitted.options()),
        }
        response = flask.jsonify(fitted.to_dict() | words)
        response.call_on_close(on_finish)
        return response

    @app.get("/picture/<name>/<layer>")
    def picture(name: str, layer: str) -> flask.Response:
        maps = (session.by_name.get(name) or flask.abort(404)).maps
        patch = maps[0].sample.patch
        if layer == "image":
            content = encode_png(patch.image)
        elif layer == "truth":
            content = _tinted(patch.truth, (255, 70, 170))
        elif layer == "ignored":
            content = _tinted(patch.ignored & (np.indices(patch.ignored.shape).sum(axis=0) % 6 == 0), (150, 130, 70))
        else:
            shown = {str(position): shown for position, shown in enumerate(maps)}.get(layer) or flask.abort(404)
            content = _tinted(shown.edges, (120, 226, 255))
        return flask.Response(content, mimetype="image/png")

    return app


def _method() -> str:
    method = flask.request.args.get("method")
    return method if method in KINDS else flask.abort(400, "Unknown method.")


def _tinted(mask: Array, colour: tuple[int, int, int]) -> bytes:
    """A PNG in one colour, clear where the mask is not set."""
    return cv2.imencode(".png", mask[..., None] * np.array([*colour[::-1], 255], np.uint8))[1].tobytes()
