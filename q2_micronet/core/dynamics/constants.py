"""The constants of the model of time series, each with its reason. A lag is the usual gap between visits."""

# --- Visits

# With fewer pairs of consecutive visits, not even a driver that explains half of a change can be shown.
MIN_PAIRS = 20
# About their own mean, two visits mirror each other, and three hardly show which way an edge points.
MIN_VISITS = 4
# After this many lags, little is left of a driver's effect.
LONGEST_GAP = 5
# A gap under this share of the longer ones, as between two samples of one day, does not set the lag.
SHORTEST_GAP = 0.1

# --- A feature's own past. It is given the likeliest mix of these; a finer grid changes no network.

# What is left of a passing departure one lag later.
PERSISTENCES = (0.15, 0.35, 0.5, 0.65, 0.8, 0.9)
# The share of the variance about a subject's level that is noise of counting and handling.
NOISE_SHARES = (0.02, 0.15, 0.3, 0.5, 0.75)
# The variance of the subjects' levels, over that about them.
LEVEL_RATIOS = (0.01, 0.3, 1.0, 3.0, 10.0)
# What is left of a subject's level one lag later: it stays, or it drifts.
LEVEL_PERSISTENCES = (0.9999, 0.98)

# --- Trends and seasons

# A wave is taken to move this share of the features, by this many squared standard errors.
WAVE_SHARE, WAVE_EFFECT = 0.3, 4.0
# Its evidence, in nats beyond the price of the search, and the most that one feature can give of it.
LEAST_WAVE_EVIDENCE, MOST_OF_ONE_FEATURE = 3.0, 3.0
# Waves may use up one pair of visits in ten.
PAIRS_A_WAVE, MOST_WAVES = 20, 20

# --- Drivers

# The drivers that each follower nominates.
NOMINEES = 20
# So many components of the whole community's past compete with the single drivers, as hidden causes.
COMPONENTS = 4
# A same-day correlation is taken for chance up to this chi-square.
CHANCE_SAME_DAY = 4.0
# How much of a same-day correlation may show a lag later, beyond what the follower's model expects.
CARRY_OVER_ERROR = 0.15
# An edge shows the wrong way round, and with the other sign, at this over the visits of a subject. It held
# to within the second number in simulated series of 4 to 50 visits.
REVERSAL, REVERSAL_ERROR = 2.0, 0.1
# The lags over which a surprise and a driver may both be autocorrelated.
AUTOCORRELATED_LAGS = 4
# The visits are held out in this many stretches, to test the forecasts.
FOLDS = 4
