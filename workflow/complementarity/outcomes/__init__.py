"""The kinds of outcome, one to a file. `outcome.py` says what each offers, and `settling.py` picks one."""
