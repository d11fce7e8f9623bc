"""The constants that were set by simulation, under the benchmark that set them.

After changing one, rerun that benchmark with `./run benchmark NAME`, and update docs/statistics.md.
"""

# harm, pilots: how often a rule does harm, or uses a useless AI

# Recalibrating and using another forecast are two chances to do harm, so they share α. They take a little
# less than all of it, since held-out losses are correlated across folds.
RECALIBRATION_SHARE, COMBINATION_SHARE = 0.25, 0.7
# A sample understates its skewness, so the test of a gain allows for this many times what it shows.
SKEW_ALLOWANCE = 2.5
# Rare shocks show in a sample's kurtosis before they show in its skew. So past this kurtosis of the
# clusters' errors, the level of the test of a gain falls in proportion, down to this share of it.
USUAL_KURTOSIS, HEAVY_TAILED_SHARE = 3.5, 0.5
# Errors that are all of one size have shown nothing of their tails. As their kurtosis falls from the first of
# these to 1, the least there is, the miss that a gain must outweigh grows by the second.
TAILLESS_KURTOSIS, TAILLESS_FACTOR = 1.5, 5.0
# The score test's allowances for skew: seen in the noise, seen in the score, and not seen at all.
NOISE_SKEW, SCORE_SKEW, UNSEEN_SKEW = 2.0, 8.0, 3.0
MOST_SKEW = 3.0  # past it, the expansion that they enter means nothing
# Squared error has no worst case, so a gain must outweigh misses of this many times the usual error.
SHOCK_IN_ERRORS = 3.2
# For the test of what an AI adds, the miss is also this many times the row's correction, if that is more,
# but at most this many times the two forecasts' disagreement.
SHOCK_IN_CORRECTIONS, SHOCK_IN_DISAGREEMENTS = 5.0, 2.5

# over_time: the same, on series

PLAIN_PERSISTENCE = 0.3  # the lag-one correlation of errors from which folds look only forward
PERSISTENT_SHARE = 0.5  # of α there, since a long-run variance leans low and a drift passes for a bias
# A series' bias lasts if errors two thirds of the history apart keep this share of the covariance of those
# one third apart.
LASTING_SHARE = 0.75
SPANS_PER_COSINE = 2.0  # independent stretches of a series for each cosine of its long-run variance
# A few series or people are the very ones that the rule will meet again, and many are a sample. At these
# numbers, half of the variance between them counts against a gain, and then all of it.
HALF_A_SAMPLE, WHOLE_SAMPLE = {"series": 20, "person": 4}, {"person": 5}

# The atlas's leaderboard, from the default build: ridge penalties, counted in clusters

SLOPE_PENALTY = 0.15  # loose: it only keeps a clean split of a small sample from sending a slope to infinity
CLASS_SLOPE_PENALTY = 0.3
REFINEMENT_PENALTY = 2.0  # a bend, an interaction or a tally has to earn its place
# The rows at which a group gets half of its own intercept, and half of its own slopes.
GROUP_PENALTIES = ((125.0, 125.0), (25.0, 25.0), (5.0, 5.0), (1.0, 600.0))

# monitoring: the priors of the sequential test. More weight on persistence slows every verdict, and less
# lets false ones in.

EFFECT_SIZE = 0.4  # the spread of a mean gain, in standard deviations of one cluster's gain
SHOCK_CORRELATIONS = (0.9, 0.5, 0.2, 0.06, 0.02, 0.006, 0.002, 0.0005, 0.0001)
SHOCK_PERSISTENCE = {0.0: 0.4, 0.5: 0.2, 0.8: 0.37, 0.93: 0.03}
NO_SHOCKS = 0.3
SHOCK_WEIGHTS = (2.0, 30.0)  # a shock's prior is in proportion to its variance over the noise's, within these
SCALE_FREEDOM = 6  # the scale of the shocks is near 1, as if known from this many steps
# Real shocks have heavy tails. So the null also allows that, from any step on, they are larger by one of
# these factors, with these odds against a change in the mean.
TURBULENCE, TURBULENCE_ODDS = (1.5, 3.0, 6.0, 12.0, 30.0), 0.4
# The variance is a running mean over about this many clusters. With fewer, one rare gain shrinks its own
# weight enough to bias the sum; with more, the variance is slow to follow a change.
VARIANCE_MEMORY = 500
FIRST_START_WEIGHT = 0.25  # of α, for harm that was there from the start
# Half of the rest is spent by this step. With no periods, the first steps are single rows, and need less.
HALF_LIFE, HALF_LIFE_IN_ROWS = 24, 300
TRUST_IN_AUDIT = 100  # rows, after which the audit's usual error has lost half of its say in the variance
CUT_AT = 3.0  # times the root mean square of today's loss, which is all that a row can gain

# adaptive: the online learner

FAST, STEADY, GRADUAL, SLOW = 0.8, 0.25, 0.1, 0.03  # the share of a moving average that one period replaces
WILD = 6.0  # times a series' usual error: no signal or single error counts for more
INPUT_PRIOR, ERROR_PRIOR = 0.3, 0.2  # standard deviations of the regression's weights
TODAY_PRIOR = 4.0  # in the mixture, beside 1 for the regression and 1 for the other inputs together
SHARPNESS = 1.5  # a candidate's log weight, for each standard error by which it has beaten the mixture

# intervals: how fast conformal intervals follow new outcomes. Faster tracking overshoots at long horizons.

SHARED_TRACKING, SERIES_TRACKING = 0.1, 0.04  # the steps in the log of a side's reach
SIZE_TRACKING = 0.9  # the weight of the latest period in the recent size of errors
TELLING_OUTCOMES = 100  # a period with far fewer moves what all series share by less
CALMEST = 0.95  # the least that this size counts for: a calm says less of what comes next than a storm
WILD_SIZE = 4.0  # the most that one error counts for, in square roots of the usual error
