"""A pytest plugin that skips, and says so, whatever imports QIIME 2."""

import sys

import pytest


class Skipper:
    def find_spec(self, name, path=None, target=None):
        if name in ("qiime2", "rachis", "q2_types"):
            pytest.skip("needs QIIME 2", allow_module_level=True)


sys.meta_path.append(Skipper())
