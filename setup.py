import re
from pathlib import Path

from setuptools import find_packages, setup

ROOT = Path(__file__).parent

setup(
    name="q2-micronet",
    version=re.search(r'__version__ = "(.+)"', (ROOT / "q2_micronet/__init__.py").read_text("utf-8"))[1],
    description="QIIME 2 plugin that infers which taxa depend directly on which.",
    license="BSD-3-Clause",
    packages=find_packages(include=["q2_micronet*"]),
    package_data={"q2_micronet": ["citations.bib", "reports/assets/**/*"]},
    python_requires=">=3.10",
    # Floors are Debian 12's versions, so that installing never upgrades a QIIME 2 environment.
    install_requires=[
        "biom-format>=2.1.12",
        "decorator>=4",
        "lxml>=4.9",
        "networkx>=2.8",
        "numba>=0.56",
        "numpy>=1.24",
        "pandas>=1.5",
        "plotly>=5.18",
        # plotly 6 needs a newer narwhals than QIIME 2 2024.10 has. Only plotly's JavaScript is used.
        "plotly<6; python_version < '3.11'",
        "scipy>=1.10",
        "threadpoolctl>=3.1",
    ],
    extras_require={
        "test": ["hypothesis", "marionette-driver", "playwright", "pytest", "pytest-xdist", "scikit-learn"],
        "dev": ["build", "mypy", "ruff"],
        "benchmarks": ["gglasso"],
    },
    entry_points={"qiime2.plugins": ["q2-micronet=q2_micronet.plugin_setup:plugin"]},
    zip_safe=False,
)
