"""The subcommand that serves the others to a browser."""

import signal
import sys
import threading
import webbrowser
from typing import Annotated

import typer

from complementarity.cli.auditing import audit
from complementarity.cli.new_rows import apply, monitor
from complementarity.cli.options import GROUPS
from complementarity.cli.session import say, session
from complementarity.errors import InputError

Port = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 takes a free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]


def app(port: Port = 0, no_browser: NoBrowser = False) -> None:
    """Open audit, apply and monitor in a browser. Your tables stay on this machine."""
    with session():
        try:
            from complementarity.app.pages import server_on
        except ModuleNotFoundError as error:
            raise InputError(f"The app needs {error.name}: pip install 'complementarity[app]'") from None

        server = server_on(port, (audit, apply, monitor), GROUPS)
        address = "http://{}:{}/".format(*server.getsockname())
        say(f"The app is at {address}", "Press Ctrl+C to stop it.")
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that a running job's files are deleted
        if not no_browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run()
