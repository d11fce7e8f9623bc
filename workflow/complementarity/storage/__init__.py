"""The rule that an audit saves: what it holds, its format in each version, and its use on new rows."""
