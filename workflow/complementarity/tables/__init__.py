"""Users' own tables: read as people really save them, and written back with columns added.

`reading.read_rows` takes a table through the stages, which are the folders here. They settle a `Layout`,
which the `Schema` saves with the rule, `description` shows, and `new_rows` uses again.
"""
