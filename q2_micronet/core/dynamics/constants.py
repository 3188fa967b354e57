"""The constants of the model of time series, each with its reason. A lag is the short gap between visits."""

# With fewer pairs of consecutive visits, not even a driver that explains half of a change can be shown.
MIN_PAIRS = 20
# In lags. Closer samples, such as two of one day, are one visit; after a longer gap, little effect is left.
SHORTEST_GAP, LONGEST_GAP = 0.1, 5

# A feature's own past gets the likeliest mix of these three, and its regression makes up for the coarse grid:
# what is left of a departure one lag later; the share of noise; and the variance that its level gains a lag.
PERSISTENCES = (0.1, 0.3, 0.5, 0.65, 0.8, 0.9)
NOISE_SHARES = (0.02, 0.15, 0.3, 0.5, 0.75)
DRIFTS = (0.0, 0.01, 0.04, 0.12, 0.4)

# The subjects' shared course, and their seasons, have a term for so many visits, up to so many terms.
VISITS_A_TERM, MOST_TERMS = 20, 24
# A variable of which that course explains this share cannot be told from it.
SCHEDULED = 0.9
# A season is taken to move this share of the features, by this many squared standard errors.
SEASON_SHARE, SEASON_EFFECT = 0.2, 8.0
# A season is one sharp frequency, but drivers in a loop swing at many. So it must stand above those within
# this many cycles, over the whole study, of its own.
NEARBY_CYCLES = 8

# The drivers that each follower nominates.
NOMINEES = 20
# Drivers are seen through noise, so about this share of a correlation that they explain stays unexplained.
LEFT_BY_NOISE = 0.15
# A same-day correlation is taken for chance up to this chi-square.
CHANCE = 4.0
# The pairs of visits that a follower's own model, its same-day partners and its other drivers use up.
OWN_TERMS = 6
# The lags over which a surprise and a driver may both be autocorrelated.
AUTOCORRELATED_LAGS = 4
# The subjects, or the stretches of a single series, are held out in this many parts to test the forecasts.
FOLDS = 5

# The same-day correlation that an edge gives, over its lagged one: 0 if the driver acts after a delay, and
# over a half if it acts all the time. A study gets the mean of these, weighted by their evidence.
ECHOES = (0.0, 0.2, 0.4, 0.6, 0.8)
# This share of the pairs move together for other reasons, by this many squared standard errors.
SAME_DAY_SHARE, SAME_DAY_EFFECT = 0.1, 25.0
