"""The numbers that shape the `adaptive` method's results, stage by stage, each with its reason.

`benchmarks/fit_constants.py` fits those marked as fitted, and `benchmarks/ablation.py` shows what each
mechanism is worth. numba's cache does not notice an edit here: delete the `__pycache__` folders after one.
"""

# What many features or samples share shows in this many of them.
PILOT_FEATURES, PILOT_SAMPLES = 512, 1_500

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
# Zeros are read as this mix of low values (0) and dropouts (1) until the taxon's partners are known.
FIRST_DROPOUT_SHARE = 0.4
# The partners that a taxon is expected to have, when they are used to tell what its zeros mean.
EXPECTED_PARTNERS = 3

# --- The directions that size factors and hidden factors take away

# No taxon's slope counts for more than this many medians, lest the direction be that taxon alone.
STEEPEST = 2.0
# Even where the samples seem all of one size, this share of the size factor's error may remain.
LEAST_SIZE_ERROR = 0.1
# The network may imply at most this many times the variance that unrelated taxa would give a direction.
MOST_DIRECTION_VARIANCE = 5.0
# With this many taxa or fewer, a direction is as large as the edges, and no hidden structure is sought.
FEW_TAXA = 16
# What stays uncertain of a direction, over what the taxa's own correlations put into it. Fitted.
DIRECTION_ERROR = 1.8
# And what stays uncertain even among unrelated taxa, one of which may be as steady as a spike-in.
LEAST_DIRECTION_ERROR = 0.3

# --- What samples share

# A component is looked at if its variance is this many times the largest that noise gives.
ABOVE_NOISE = 1.2
# The most components in which clusters are sought, and the most that may be factors.
CLUSTER_COMPONENTS, MOST_FACTORS = 8, 24
# A factor's evidence counts in full if it stands this many times above the weaker components.
FACTOR_GAP = 2.3
# Steps of EM, for a mixture and for an ordered probit. More change no network.
EM_STEPS = 12
# Every link between two samples is lessened by this much, so that unrelated samples have none.
LEAST_LINK = 0.05
# Samples are reported as one group if their mean link is above this.
GROUP_LINK = 0.1
# A contrast of samples holds no signal if its variance is under this many times the counting noise, which
# leaves room for the noise of extraction and PCR.
TECHNICAL_NOISE = 1.5

# --- Stage 2

# Weak real links make most pairs' residual correlations spread this many times wider than chance. Only a
# wider spread makes the samples count for less.
NATURAL_SPREAD = 1.2
# Each feature nominates this many partners by correlation, and as many by partial correlation; a small
# table can afford the second number in all.
NOMINEES, LEAST_NOMINATIONS = 25, 3_000

# --- Stage 3

# The count of edges of each kind before any is seen, as in Jeffreys' prior.
IMAGINED_EDGES = 0.5
# And the count of absent ones, for each feature: networks are sparse.
IMAGINED_ABSENCES = 0.3
# The moment prior's scale, as a share of the prior variance above; its modes lie at about 0.25.
MOMENT_SCALE = 0.6
# The share of that variance's ridge that the search keeps. More leaves indirect links standing.
SEARCH_RIDGE = 0.2
# The evidence, in nats, by which a pair of rare taxa has outgrown chance.
DECISIVE = 10.0
# An edge's log odds: a constant, and the weights of the search's log odds above and below zero, of how far
# its plain z exceeds its partial one, of the log degree of its less connected end, and of the log share of
# its family's edges that are weak. Fitted.
CALIBRATION = (1.52, 0.61, 0.82, 0.78, -0.85, 0.56)

# --- Other pairs

# Two features are copies if their log ratio varies, beyond counting noise, by under this share of their
# own variance: a correlation of 0.98.
COPY_RATIO_VARIANCE = 0.04
# The U-shaped pairs that a table is expected to hold before it is seen.
PRIOR_CURVES = 0.3
# Each arm of a U needs counts of the driver in this share of the samples.
LEAST_ARM = 0.05
# The z that each arm of a U needs, and each end of a pair with its mediator.
LEAST_Z = 2.0
# The weight of a class of pairs that shows no excess of associations, where one of half associated has 1.
LEAST_CLASS_WEIGHT = 0.1
# A mediator leaves at most this share of a pair's correlation.
MOST_UNMEDIATED = 0.5
# An associated pair is called indirect only if its probability of being direct is below this.
UNLIKELY_DIRECT = 0.25
