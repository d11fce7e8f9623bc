"""The command's audit, apply and monitor, as pages in a browser. It needs the extra `app`."""
