"""The leaderboard in one line for each method. Studies over time have standings of their own."""

import numpy as np
import pandas as pd

from replication.atlas.methods import ADAPTIVE, ONLINE_PEERS, OURS, PEERS, WITH_GROUPS

COLUMNS = [
    *("method", "is_peer", "excess", "excess_by_forecaster", "excess_pooled"),
    *("worst_against_people", "worst_study", "worst_forecaster"),
]


def losses_of(board: pd.DataFrame, loss: str = "loss") -> pd.DataFrame:
    """A row for each study and forecaster, and a column for each method."""
    return board.pivot_table(loss, ["study", "forecaster"], "method", sort=False)


def is_over_time(board: pd.DataFrame) -> pd.Series:
    return board["study"].isin(board.loc[board["method"] == ADAPTIVE, "study"])


def with_groups(board: pd.DataFrame) -> pd.DataFrame:
    """The fixed rule's loss when it also knows each row's segment, person, series and horizon."""
    columns = ["study", "forecaster", "human", "best_peer", "best_peer_loss", "certified", WITH_GROUPS]
    if board.empty:
        return pd.DataFrame(columns=columns)
    losses = losses_of(board)
    peers = losses[list(PEERS)]
    return losses.assign(best_peer=peers.idxmin(axis=1), best_peer_loss=peers.min(axis=1)).reset_index()[
        columns
    ]


def standings(board: pd.DataFrame) -> pd.DataFrame:
    """`excess` is a method's loss over that of the best peer in hindsight, less 1, as a geometric mean in
    which each study counts once. `worst_against_people` is its largest loss over the raw people's, less 1.

    Each series counts on its own scale, except in `excess_pooled`. A method must have run on every study.
    """
    if board.empty or (losses := losses_of(board, "loss_by_series")[lambda each: each.min(axis=1) > 0]).empty:
        return pd.DataFrame(columns=COLUMNS)  # a perfect forecast leaves no ratio
    losses = losses.dropna(axis="columns")
    peers, pooled = (
        [name for name in PEERS | ONLINE_PEERS if name in losses],
        losses_of(board).loc[losses.index],
    )
    rows = []
    for method in [*peers, *(name for name in OURS if name in losses)]:
        excess, excess_pooled = (np.log(each[method] / each[peers].min(axis=1)) for each in (losses, pooled))
        middles = [excess.groupby("study").mean(), excess, excess_pooled.groupby("study").mean()]
        against_people = losses[method] / losses["human"] - 1
        worst = against_people.max(), *against_people.idxmax()
        rows.append((method, method in peers, *(np.expm1(each.mean()) for each in middles), *worst))
    return pd.DataFrame(rows, columns=COLUMNS)
