"""The atlas's tables, from the rows of all the studies."""

import pandas as pd

from replication.atlas.methods import WITH_GROUPS
from replication.atlas.standings import is_over_time, standings, with_groups
from replication.atlas.thesis import by_study, thesis


def atlas_tables(findings: pd.DataFrame, leaderboard: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """By the names of their files."""
    studies = by_study(findings)
    return {
        "atlas": findings,
        "atlas_by_study": studies,
        "thesis": thesis(studies),
        "leaderboard": leaderboard[leaderboard["method"] != WITH_GROUPS],
        "leaderboard_with_groups": with_groups(leaderboard),
        "standings": standings(leaderboard[~is_over_time(leaderboard)]),
        "standings_over_time": standings(leaderboard[is_over_time(leaderboard)]),
    }
