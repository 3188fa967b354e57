"""The constants of the `adaptive` method, stage by stage, each with its reason.

What merely divides work, or guards a division by zero, stays where it is used. numba's cache does not
notice an edit here: delete the `__pycache__` folders after one.
"""

# --- The prior on an association's strength, which every stage uses: see `regression.effect_to_noise`.

# The variance of a true partial correlation.
EFFECT_VARIANCE = 0.05
# A small study can show only strong effects, so the prior is this much wider, in squared standard errors.
LEAST_EFFECT = 3.0

# --- Stage 1: counts to scores

# Ordered levels for each taxon: fine enough that few counts above ten share one.
LEVELS = 128
# A count's log is uncertain by about 1 / sqrt(count); its interval widens by this much of that.
COUNTING_NOISE = 0.6
# A sample is deep this many standard deviations above the mean size factor: the top twentieth.
DEEP = 1.645
# The change of log size factor, each way, over which a score's slope is measured.
SLOPE_STEP = 0.15
# Newton steps for the size factors and the covariates' effects. More change no network.
SIZE_ROUNDS = 3
# A taxon that is absent, or was lost, says nothing of a sample's size; one that is merely too rare to be
# seen does. Doubting this share of the zeros that depth does not explain serves both cases.
DOUBTED_ZEROS = 0.9
# A steady taxon weighs at most this many medians, lest the size factor lock on to it.
MOST_WEIGHT = 1.5
# Zeros are read as this mix of low values (0) and dropouts (1) until their partners have been heard.
FIRST_DROPOUT_SHARE = 0.4
# The partners that a taxon is expected to have, when they are asked what its zeros mean.
EXPECTED_PARTNERS = 3

# --- Stage 1: the directions that size factors and hidden factors take away

# No taxon's slope counts for more than this many medians, lest the direction be that taxon alone.
STEEPEST = 2.0
# Even where the samples seem all of one size, this share of the size factor's error may remain.
LEAST_SIZE_ERROR = 0.1
# The network may imply at most this many times the variance that unrelated taxa would give a direction.
MOST_DIRECTION_VARIANCE = 5.0
# With this many taxa or fewer, the direction is as large as the edges, and is drawn instead of fitted.
FEW_TAXA = 16

# --- Stage 1: hidden factors

# A component is looked at if its variance is this many times the largest that noise gives.
ABOVE_NOISE = 1.2
# Factors are sought only among this many taxa: with fewer, they cannot be told from a network.
LEAST_FACTOR_TAXA = 25
# A component's need is the mean chi-square, over chance, that it keeps beside the taxa's neighbors. In
# simulated networks it is mostly under this.
LEAST_NEED = 1.3
# A need above the first number marks a hidden cause. So does one above the second that is also the third
# times the height; the strongest component of a natural community has about 0.5 times.
SURE_NEED, LEAST_SURE_NEED, SURE_NEED_FOR_HEIGHT = 3.3, 1.65, 0.75
# A factor's square is adjusted for too if the taxa's mean chi-square for it is this high; chance gives 1.
CURVED_NEED = 1.8
# The strongest factor must reach this height, which a poorly counted hub seldom does.
LEAST_HEIGHT = 2.2
# Need times height: what the strongest factor must reach, and then each further one.
FIRST_FACTOR, FURTHER_FACTOR = 3.5, 2.4
# A component whose largest loading is this many times its fifth belongs to a hub.
HUB_LOADING = 1.5
# One whose loadings are this skewed may belong to a guild, and must have this need.
GUILD_SKEW, GUILD_NEED = 0.9, 1.8
# One factor stands this many times above the next component; in gut communities that is up to 1.65.
GAP_BELOW_ONE = 1.75
# Several together need this gap and this mean need; a gut's three main gradients have a gap of up to 2.2.
GAP_BELOW_SEVERAL, NEED_OF_SEVERAL = 2.3, 1.6
# Clusters lie the first number of standard deviations apart, where halves of an even gradient lie 3.5; and
# the second number over the smaller one's size further, since few samples fall apart by chance.
CLUSTER_SEPARATION, CHANCE_SEPARATION = 3.8, 14
# At most this share of the smaller cluster's number lies in the middle fifth between two clusters.
MOST_BETWEEN_CLUSTERS = 0.2
# Clusters must part this share of the taxa, or they are one guild's presence and absence.
LEAST_CLUSTER_BREADTH = 0.2
# A feature is said to load on a factor from this z on.
LEAST_LOADING_Z = 3.0

# --- Stage 1: dependent samples

# The false discovery rate among pairs of samples. A false rotation costs little, and a missed one more.
FALSE_ROTATIONS = 0.1
# Passes over the pairs. A series of a thousand samples is summed up in ten.
ROTATION_PASSES = 14
# This many of the strongest components are flattened first, as samples share them without being dependent.
BROAD_COMPONENTS = 8
# Unless samples share the first part of their variance with a like one, on the mean, only near copies with
# the second correlation are joined. Unrelated people, alike in a guild or two, share up to 0.06.
WIDESPREAD, NEAR_COPY = 0.07, 0.6
# A contrast of samples holds no signal if its variance is under this many times the counting noise, which
# leaves room for the noise of extraction and PCR.
TECHNICAL_NOISE = 1.1
# The prior standard deviation of the power by which a taxon is more or less dependent than the rest.
POWER_SPREAD = 0.4
# Samples are plainly dependent once this raises a correlation's variance by this share.
PLAIN_DEPENDENCE = 0.6

# --- Stage 2

# Rounds in which the network so far fills in the missing directions. More change no network.
COMPLETION_ROUNDS = 3
# What stays uncertain of a direction: a share of what the taxa's own correlations put into it when it is
# fitted and when it is drawn, and a floor. They hold the false share with 8 to 60 taxa.
DIRECTION_ERROR, DRAWN_DIRECTION_ERROR, LEAST_DIRECTION_ERROR = 1.2, 0.75, 0.3
# How many times wider than chance most pairs' residual correlations may spread before the samples count
# for less: among independent samples, whose weak real links widen it, and among dependent ones.
NATURAL_SPREAD, DEPENDENT_SPREAD = 1.35, 0.95
# Between these spreads, samples are taken to be dependent even if none were found to go together.
TELLING_SPREADS = (1.26, 1.5)
# Each feature nominates this many partners by correlation, and as many by partial correlation; a small
# table can afford the second number in all.
NOMINEES, LEAST_NOMINATIONS = 25, 3_000
# Two features are copies if their log ratio varies, beyond counting noise, by under this share of their
# own variance: a correlation of 0.98.
COPY_RATIO_VARIANCE = 0.04
# The U-shaped pairs that a table is expected to hold before it is seen.
PRIOR_CURVES = 0.3
# Each arm of a U needs counts of the driver in this share of the samples, and a slope of this z.
LEAST_ARM, LEAST_ARM_Z = 0.05, 2.0
# The weight of a class of pairs that shows no excess of associations, where one of half associated has 1.
LEAST_CLASS_WEIGHT = 0.1
# A mediator leaves at most this share of a pair's correlation, and has this z with each end given the other.
MOST_UNMEDIATED, LEAST_PATH_Z = 0.5, 2.0

# --- Stage 3

# The count of edges of each kind before any is seen, as in Jeffreys' prior.
IMAGINED_EDGES = 0.5
# And the count of absent ones, for each feature: networks are sparse.
IMAGINED_ABSENCES = 0.3
# The moment prior's scale, as a share of the prior variance above; its modes lie at about 0.25.
MOMENT_SCALE = 0.6
# The share of that variance's ridge that the search keeps. More leaves indirect links standing.
SEARCH_RIDGE = 0.2
# Of the chi-square that a pair has given its neighbors beyond its plain one plus the first number, the
# second is discounted. It halves the edges of real studies whose sign other samples reverse.
UNSUPPORTED_CHI2, UNSUPPORTED_DISCOUNT = 1.5, 0.8
# The evidence, in nats, by which a pair of rare taxa has outgrown chance.
DECISIVE = 10.0
# The Poisson bound overstates the tail of fairly rare taxa's correlations, and is right for the rarest. So
# its factor is taken to this power, but raised at most this many times.
TAIL_POWER, MOST_TAIL_RELIEF = 0.6, 3.0
# An edge's log odds: a constant, and the weights of the search's log odds above and below zero, of how far
# its plain z exceeds its partial one, and of the log degree of its better and its worse connected end.
CALIBRATION = (0.4, 0.75, 0.92, 0.28, 0.9, -0.6)
# An associated pair is called indirect only if its probability of being direct is below this.
UNLIKELY_DIRECT = 0.25
