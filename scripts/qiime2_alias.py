"""Makes `import qiime2` give rachis, the renamed framework. Only the hybrid stack installs this."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec


class Alias:
    def find_spec(self, name, path=None, target=None):
        if name.partition(".")[0] == "qiime2" and find_spec(renamed(name)):
            return ModuleSpec(name, self)
        return None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        sys.modules[module.__name__] = import_module(renamed(module.__name__))


def renamed(name):
    return name.replace("qiime2", "rachis", 1)


sys.meta_path.insert(0, Alias())
