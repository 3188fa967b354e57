"""A finished network: its statistics, modules, layout, names, filters and overlap."""

# A network bears the lowest version that reads it rightly, so older releases open every undirected one.
FORMAT_VERSION = 1
DIRECTED_VERSION = 2
