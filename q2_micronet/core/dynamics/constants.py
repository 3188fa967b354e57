"""The constants of the model of time series, each with its reason. A lag is the usual gap between visits."""

# --- Visits

# With fewer pairs of consecutive visits, not even a driver that explains half of a change can be shown.
MIN_PAIRS = 20
# About their own mean, two visits mirror each other, and three hardly show which way an edge points.
MIN_VISITS = 4
# After this many lags, little is left of a driver's effect.
LONGEST_GAP = 5
# Samples under this many lags apart, such as two of one day in a daily series, are one visit.
SHORTEST_GAP = 0.1

# --- A feature's own past. It gets the likeliest mix of these; its regression makes up for the coarse grid.

# What is left of a passing departure one lag later.
PERSISTENCES = (0.1, 0.3, 0.5, 0.65, 0.8, 0.9)
# The share of the variance, other than drift, that is noise of counting and handling.
NOISE_SHARES = (0.02, 0.15, 0.3, 0.5, 0.75)
# The variance of the slow drift, over that of the rest.
DRIFT_RATIOS = (0.01, 0.3, 1.0, 3.0, 10.0)
# What is left of the drift one lag later: it turns over in about fifty.
DRIFT_PERSISTENCE = 0.98

# --- Trends and seasons

# A wave is taken to move this share of the features, by this many squared standard errors.
WAVE_SHARE, WAVE_EFFECT = 0.2, 8.0
# Its evidence, in nats beyond the price of the search. One feature can give the second, so never enough.
LEAST_WAVE_EVIDENCE, MOST_OF_ONE_FEATURE = 5.0, 7.0
# A season is one sharp frequency, but drivers in a loop swing at many. So a wave must stand above those
# within this many cycles, over the whole study, of its own.
NEARBY_CYCLES = 8
# Up to this many measurements are, like variables, kept from being taken for a wave. More would hide any.
FEW_MEASUREMENTS = 10
# Waves may use up a tenth of the pairs of visits.
PAIRS_A_WAVE, MOST_WAVES = 20, 20

# --- Drivers

# A driver acts as exp(bend * departure). At 0 that is its log abundance, and near its spread the abundance
# itself, as in Lotka-Volterra dynamics, where large swings show the difference. A study gets the mean of
# these, weighted by their evidence.
BENDS = (0.01, 0.25, 0.5)
# The drivers that a follower is expected to have, while the bend is chosen.
EXPECTED_DRIVERS = 1.0
# The drivers that each follower nominates.
NOMINEES = 20
# Rounds of taking out the chance events that features share on one day. After one, a driver that was missed
# can pass for a driver of its follower's partners; more than two change nothing.
SAME_DAY_ROUNDS = 2
# A q-value is at least this share of the edge's own chance of being false, so that at 0.1 none is likelier
# false than true. Else the sure edges carry such ones in, beside the few indirect ones that noise leaves.
LEAST_LOCAL_FDR_SHARE = 0.2
# The visits are held out in this many stretches, to test the forecasts.
FOLDS = 5

# --- What a lagged correlation may be without an edge

# A same-day or a reversed correlation is taken for chance up to this chi-square.
CHANCE = 4.0
# The share of a same-day correlation that shows a lag later strayed this far from what the follower's
# model expects, in simulated series of 500 to 10,000 reads.
CARRY_OVER_ERROR = 0.15
# An edge also shows the wrong way round, with the other sign, at this over the visits of a subject. That
# held to within the second number in simulated series of 4 to 3,000 visits.
REVERSAL, REVERSAL_ERROR = 2.0, 0.1
# Drivers are seen through noise, so about this share of a correlation that they explain stays unexplained.
LEFT_BY_NOISE = 0.15
# Among this many taxa, most are taken not to follow any one driver. What it seems to do to those is its
# effect on the size factor, of which a taxon's own share is uncertain by the second number.
MANY_TAXA, SHIFT_ERROR = 8, 0.3
# The pairs of visits that a follower's own model, its same-day partners and its other drivers use up.
OWN_TERMS = 6
# The lags over which a surprise and a driver may both be autocorrelated.
AUTOCORRELATED_LAGS = 4

# --- What an edge does within one gap

# The same-day correlation that an edge gives, over its lagged one: 0 if the driver acts after a delay, and
# over a half if it acts all the time. A study gets the mean of these, weighted by their evidence.
ECHOES = (0.0, 0.2, 0.4, 0.6, 0.8)
# This share of the pairs move together for other reasons, by this many squared standard errors.
SAME_DAY_SHARE, SAME_DAY_EFFECT = 0.1, 25.0
