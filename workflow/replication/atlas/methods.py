"""The names of the leaderboard's methods, and their titles."""

WITH_GROUPS = "certified_with_groups"  # the only fixed rule that sees more than the two forecasts
ADAPTIVE = "adaptive"
PEERS = {
    "human": "People",
    "ai": "AI",
    "average": "Average",
    "convex_weight": "Convex weight",
    "ols": "OLS",
    "logistic": "Logistic",
    "boosting": "Boosting",
}
ONLINE_PEERS = {"ml_poly": "ML-Poly", "boa": "BOA", "ewa": "EWA", "moving_bias": "Moving bias"}
OURS = {
    "linear": "Linear rule",
    "best_guess": "Best guess",
    "certified": "Default rule",
    WITH_GROUPS: "Default rule with groups",
    ADAPTIVE: "Adaptive rule",
}
