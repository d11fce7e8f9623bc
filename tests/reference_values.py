"""Computed apart from this project, from the same files."""

# n, clusters, human MSE, AI MSE, calibrated human MSE, error correlation, conditional correlation, coupling
REFERENCE = {
    ("forecastbench", "debate_agent"): (474, 161, 0.11604, 0.19779, 0.11475, 0.8491, 0.5325, 0.7886),
    ("forecastbench_as_published", "debate_agent"):
        (181, 181, 0.11366, 0.17253, 0.11330, 0.8647, 0.6270, 0.7998),
    ("markets", "gpt-5_price"): (220, 193, 0.03884, 0.04290, 0.03772, 0.9317, 0.8910, 0.9879),
    ("markets", "gpt-5.4"): (200, 175, 0.03429, 0.07336, 0.03302, 0.6723, 0.4579, 0.9256),
    ("tess", "gpt-4"): (1658, 50, 0.01022, 0.01400, 0.00556, 0.3920, 0.3738, 0.7278),
    ("tess", "gemma-3-27b-it"): (1658, 50, 0.01022, 0.00833, 0.00556, 0.0585, 0.2235, 1.2727),
}  # fmt: skip

# The error correlation with the AI shuffled, as a mean over each study's forecasters
SHUFFLED = {"forecastbench": 0.71, "markets": 0.46, "tess": -0.12, "brainbench": 0.85}

# n, clusters (for series, target years or weeks), human MSE, AI MSE, error and conditional correlation
ATLAS = {
    ("markets_live", "lightning_rod"): (695, 488, 0.087837, 0.096568, 0.893, 0.799),
    ("markets_live", "cassi"): (216, 191, 0.039252, 0.036848, 0.858, 0.772),
    ("markets_live", "deepmind"): (208, 192, 0.091522, 0.094894, 0.929, 0.870),
    ("markets_live", "xai"): (240, 237, 0.093311, 0.09919, 0.925, 0.850),
    ("markets_live", "gpt-5_price"): (220, 193, 0.038545, 0.0429, 0.913, 0.863),
    ("brainbench", "galactica-120b"): (1011, 200, 0.23624, 0.19258, 0.851, 0.075),
    ("support", "support_model"): (7456, 7456, 0.166, 0.16397, 0.804, 0.418),
    ("chexpert", "jfaboy"): (7500, 500, 0.15693, 0.14782, 0.508, 0.342),
    ("escape_room", "linear_svm"): (3970, 1040, 0.36474, 0.28388, 0.422, 0.150),
    ("card_game", "signal"): (16872, 3360, 0.24041, 0.1788, 0.855, 0.550),
    ("bank_of_england", "ar"): (4147, 23, 6.5602, 8.0777, 0.832, 0.646),
    ("imf", "bvar"): (1860, 34, 1.8149, 2.6241, 0.771, 0.647),
    ("uk_covid", "epinow2"): (1492, 16, 8.9578e9, 8.0753e9, 0.826, 0.824),
}
