#!/bin/sh
# fmt: off
''''exec "$(dirname "$0")/python" "$0" "$@" # A shell runs this line; Python takes it for a string.'''
# fmt: on

import os
import sys
from importlib import import_module
from importlib.metadata import entry_points

if __name__ == "__main__":
    # The command is q2cli's up to QIIME 2 2026.4, and rachis_cli's in 2026.10.
    command = entry_points(group="console_scripts")["qiime"]
    package = command.module.partition(".")[0]
    # It would share its cache of plugins with every other environment of this user.
    import_module(f"{package}.util").get_app_dir = lambda: os.path.join(sys.prefix, package)
    command.load()()
