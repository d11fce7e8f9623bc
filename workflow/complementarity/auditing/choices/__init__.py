"""The figures for calls, decisions and labels, as a reader study reports them."""
