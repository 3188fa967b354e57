"""A finished network: its statistics, modules, layout, names, filters and overlap."""
