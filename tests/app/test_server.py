"""Whom the app answers, and what it does when a job is slow, too large or broken."""

import io
from threading import Event
from urllib.parse import urlsplit

import psutil
import pytest

from complementarity.app import jobs, pages
from complementarity.app.fields import fields_of
from complementarity.cli.auditing import audit
from complementarity.cli.options import GROUPS


@pytest.fixture
def client():
    return pages.site_for({"audit": fields_of(audit, GROUPS)}).test_client()


def upload(client, table, name="past.csv", **more):
    file = io.BytesIO(table.to_csv(index=False).encode())
    return client.post("/new/audit", data={"files": (file, name)}, follow_redirects=True, **more)


def test_it_listens_on_loopback_only(app):
    sockets = psutil.Process(app.process.pid).net_connections()
    assert [tuple(each.laddr) for each in sockets] == [("127.0.0.1", urlsplit(app.url).port)]


def test_a_port_in_use_is_one_message(app, shell):
    done = shell(f"complementarity app --no-browser --port {urlsplit(app.url).port}")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "in use" in done.stderr


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Origin": "https://example.org"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(client, table, headers):
    address = upload(client, table, headers={"Origin": "http://localhost"}).request.path
    assert "planner" in client.get(address).text
    for refused in (client.get(address, headers=headers), upload(client, table, headers=headers)):
        assert refused.status_code in (400, 403) and "planner" not in refused.text


def test_no_page_is_cached_or_framed(client):
    headers = client.get("/").headers
    assert headers["Cache-Control"] == "no-store"
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


def test_a_page_cannot_name_a_file_on_this_machine(client, table, tmp_path):
    address = upload(client, table, name=str(tmp_path / "past.csv")).request.path
    form = {"do": "run", "outcomes": str(tmp_path / "other.csv"), "out": str(tmp_path)}
    client.post(address, data=form)
    while "Working" in (page := client.get(address).text):
        pass
    assert ">complementarity audit past.csv<" in page and not list(tmp_path.iterdir())


def test_an_upload_past_the_limit_gets_the_commands_message(client, table, monkeypatch):
    monkeypatch.setattr(pages, "MAX_BYTES", 1000)
    assert "past the size limit of 1,000 bytes" in upload(client, table).text
    assert "planner" in upload(client, table.head(12)).text


def test_long_work_shows_its_steps_and_a_fault_does_not_end_the_app(client, table, monkeypatch):
    def slow(files, progress, **keywords):
        progress("Fitting")
        release.wait(60)
        raise ZeroDivisionError

    release = Event()
    monkeypatch.setattr(jobs, "audit", slow)
    address = upload(client, table).request.path
    assert "Fitting…" in client.post(address, data={"do": "run"}, follow_redirects=True).text
    release.set()
    assert "The program failed" in client.get(address).text
    assert "planner" in upload(client, table).text
