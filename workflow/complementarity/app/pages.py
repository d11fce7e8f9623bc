"""The app's pages, and who may see them. They are plain forms, with no script and nothing to fetch."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import PureWindowsPath
from secrets import token_urlsafe
from typing import Any

from flask import Flask, abort, redirect, request, send_file
from waitress.server import TcpWSGIServer, create_server
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from complementarity.app.fields import Field, fields_of, with_edits, with_roles
from complementarity.app.jobs import Job
from complementarity.display.rendering import render
from complementarity.errors import Alternative, InputError, Question
from complementarity.storage.files import RULE_FILE
from complementarity.tables.description import ROLES
from complementarity.tables.limits import MAX_BYTES, at_most

MOST_JOBS = 8  # older ones are forgotten
PATIENCE = 2  # seconds for which a page waits for its job, before it shows the progress
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def server_on(port: int, subcommands: Sequence[Callable[..., None]], groups: Sequence[str]) -> TcpWSGIServer:
    """On loopback only. It takes a body past our own limit, so that the message about that is ours."""
    site = site_for({each.__name__: fields_of(each, groups) for each in subcommands})
    server = create_server(site, host="127.0.0.1", port=port, max_request_body_size=10 * MAX_BYTES)
    assert isinstance(server, TcpWSGIServer)
    return server


def site_for(options: dict[str, dict[str, Field]]) -> Flask:
    """`options` has the fields of each subcommand."""
    site, jobs = Flask(__name__, static_folder=None), dict[str, Job]()
    site.config.update(DEBUG=False, TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_FORM_PARTS=None)

    def job_at(key: str) -> Job:
        return jobs.get(key) or abort(404, "The app no longer has these files. Choose them again.")

    @site.before_request
    def refuse_other_sites() -> None:
        own = request.host_url.rstrip("/")
        fetched_by = request.headers.get("Sec-Fetch-Site", "none")
        if (request.origin or own) != own or fetched_by not in ("none", "same-origin"):
            abort(403, "The app answers only its own pages.")
        at_most(MAX_BYTES, request.content_length or 0, "bytes")

    @site.after_request
    def keep_private(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @site.errorhandler(InputError)
    @site.errorhandler(HTTPException)
    def refusal(error: Any) -> tuple[str, int]:
        message, status = getattr(error, "description", error), getattr(error, "code", 400)
        return render("app/start.html", message=message), status

    @site.get("/")
    def start() -> str:
        return render("app/start.html", message="")

    @site.post("/new/<any(audit, apply, monitor):name>")
    def new(name: str) -> Response:
        uploads = _uploads(options[name], "files", *["rule"] * (name != "audit"))
        if audited := request.form.get("audited"):
            uploads["rule"] = {RULE_FILE: job_at(audited).results.get(RULE_FILE) or abort(404)}
        if "files" not in uploads or (name != "audit" and "rule" not in uploads):
            raise InputError(f"Choose a table{' and a rule' * (name != 'audit')}.")
        jobs[key := token_urlsafe()] = Job(name, uploads, with_edits({}, options[name], request.form))
        jobs[key].start()
        for old in list(jobs)[:-MOST_JOBS]:
            jobs.pop(old, None)
        return redirect(f"/job/{key}", 303)

    @site.get("/job/<key>")
    def show(key: str) -> str:
        job = job_at(key)
        job.worker.join(PATIENCE)
        fields, choices = options[job.name], _choices(job, options[job.name])
        page = "working" if job.worker.is_alive() else "question" if choices else "reading"
        page = "result" if page == "reading" and job.results and "edit" not in request.args else page
        roles = {keyword: role for keyword, role in ROLES.items() if keyword in fields}
        return render(
            f"app/{page}.html",
            job=job,
            url=f"/job/{key}",
            key=key,
            fields=fields,
            choices=choices,
            roles=roles,
        )

    @site.post("/job/<key>")
    def change(key: str) -> Response:
        job, form = job_at(key), request.form
        if form["do"] == "forget":
            del jobs[key]
            return redirect("/", 303)
        if not job.worker.is_alive():
            try:
                _edit(job, options[job.name])
                job.start()
            except InputError as error:
                job.problem, job.message, job.results = error, str(error), {}
        return redirect(f"/job/{key}", 303)

    @site.get("/job/<key>/<name>")
    def result(key: str, name: str) -> Response:
        content = job_at(key).results.get(name) or abort(404)
        is_shown = name.endswith(".html") and "download" not in request.args
        return send_file(BytesIO(content), download_name=name, as_attachment=not is_shown)

    return site


def _uploads(fields: dict[str, Field], *arguments: str) -> dict[str, dict[str, bytes]]:
    uploads: dict[str, dict[str, bytes]] = {}
    seen: dict[str, bytes] = {}
    for role in (*arguments, *(name for name, field in fields.items() if field.is_file)):
        for file in filter(None, request.files.getlist(role)):
            name, content = PureWindowsPath(file.filename or "").name, file.read()  # cut at either slash
            if seen.setdefault(name.casefold(), content) != content:
                raise InputError(f"Two files are called {name!r}. Rename one.")
            uploads.setdefault(role, {})[name] = content
    return uploads


def _choices(job: Job, fields: dict[str, Field]) -> list[Alternative]:
    choices = job.problem.choices if isinstance(job.problem, Question) else []
    return [choice for choice in choices if choice.keywords.keys() <= fields.keys()]


def _edit(job: Job, fields: dict[str, Field]) -> None:
    """By the form that was sent: an answer to a question, or the roles and settings."""
    form = request.form
    if form["do"] == "reset":
        job.keywords, job.in_full = {}, False
    elif form["do"] == "answer":
        place = form.get("choice", -1, type=int)
        choice = dict(enumerate(_choices(job, fields))).get(place) or abort(400)
        filled = {name: fields[name].value(form[f"{place}-{name}"]) for name in choice.blanks}
        job.keywords = Alternative(choice.label, {**choice.keywords, **filled}).added_to(job.keywords)
        job.in_full = False
    else:
        job.keywords = with_edits(job.keywords, fields, form)
        if job.reading:  # it shows the user's roles even if the table cannot be read with them
            before = job.reading.columns
            after = [
                replace(each, keyword=form.get(f"role-{n}", each.keyword)) for n, each in enumerate(before)
            ]
            job.keywords = with_roles(job.keywords, fields, before, after)
            job.reading = replace(job.reading, columns=after)
        job.uploads, job.in_full = job.uploads | _uploads(fields), form["do"] == "run"
