"""The one answer: what to advise, and the facts that go with it."""
