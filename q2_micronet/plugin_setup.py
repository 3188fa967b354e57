"""The plugin that QIIME 2 loads. Each module of `registration` adds one family of actions."""

from rachis.plugin import Plugin

from q2_micronet import __version__, types
from q2_micronet.registration import (
    adapter,
    baselines,
    benchmark,
    comparison,
    dynamics,
    inference,
    networks,
    simulation,
)
from q2_micronet.registration.common import citations

plugin = Plugin(
    name="micronet",
    version=__version__,
    website="https://doi.org/10.1093/bioadv/vbae167",
    package="q2_micronet",
    short_description="Infer, draw and compare microbial networks.",
    description=(
        "Turns a feature table into a network of which taxa depend directly on which, with a "
        "false discovery rate on every edge. Also simulates, scores, draws and compares networks."
    ),
    citations=[citations["feng2024micronet"]],
)

adapter.adapt_actions(plugin)
types.register(plugin)
inference.register(plugin)
dynamics.register(plugin)
baselines.register(plugin)
simulation.register(plugin)
networks.register(plugin)
benchmark.register(plugin)
comparison.register(plugin)
