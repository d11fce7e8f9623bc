"""The app, as a browser uses it: from its start to its first page, and from a file to its report."""

import re
import subprocess
import time
from collections.abc import Iterator

import httpx2

from benchmarks.audit import COMMAND, Size, simulated
from benchmarks.timing import Result

BUDGET = 3.0  # seconds


def settled(browser: httpx2.Client, page: httpx2.Response) -> httpx2.Response:
    while 'http-equiv="refresh"' in page.text:
        page = browser.get(page.url)
    return page.raise_for_status()


def measure() -> Iterator[Result]:
    table = simulated(Size(2_000, 2_000)).to_csv(index=False).encode()
    start = time.perf_counter()
    with subprocess.Popen([COMMAND, "app", "--no-browser"], stdout=subprocess.PIPE, text=True) as app:
        try:
            address = re.search(r"http\S+", app.stdout.readline())[0]
            with httpx2.Client(base_url=address, follow_redirects=True, trust_env=False) as browser:
                browser.get("/").raise_for_status()
                opened = time.perf_counter()
                reading = settled(browser, browser.post("/new/audit", files={"files": ("table.csv", table)}))
                settled(browser, browser.post(reading.url, data={"do": "run"}))
                browser.get(f"{reading.url}/report.html").raise_for_status()
                reported = time.perf_counter()
        finally:
            app.terminate()
    yield Result("The app, from its start to its first page", opened - start, BUDGET, "budget", 1)
    yield Result("The app, from a file of 2,000 rows to its report", reported - opened, BUDGET, "budget", 1)
