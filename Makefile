# make demo [TABLE=my.qza]   run core-network, and export its pages
# make test [ARGS=...]       run the tests; test-latest runs them on the newest framework
# make test-packages         install a wheel, an sdist and a git URL elsewhere, and use each
# make lint                  run ruff, mypy and ESLint
.PHONY: setup setup-latest demo test test-latest test-packages lint

INSTALL := setup.py scripts/common.sh scripts/qiime_launcher.py
PLUGIN := q2_micronet/plugin_setup.py $(wildcard q2_micronet/actions/*.py q2_micronet/registration/*.py)

setup: .venv/cached
setup-latest: .venv-latest/cached

.venv/installed: scripts/setup.sh $(INSTALL)
	$<
	@touch $@

.venv-latest/installed: scripts/setup-latest.sh scripts/qiime2_alias.py $(INSTALL)
	$<
	@touch $@

# The CLI notices a new version of a plugin, but not an edit. An editable install has no bytecode.
%/cached: %/installed $(PLUGIN)
	$*/bin/python -m compileall -q q2_micronet
	$*/bin/qiime dev refresh-cache
	@touch $@

demo: setup
	@scripts/demo.sh "$(TABLE)"

test: setup
	.venv/bin/python -m pytest -n auto $(ARGS)

test-latest: setup-latest
	.venv-latest/bin/python -m pytest -n auto $(ARGS)

test-packages: setup
	scripts/test-packages.sh wheel sdist git

lint: setup
	.venv/bin/python -m ruff check .
	.venv/bin/python -m ruff format --check .
	.venv/bin/python -m mypy
	scripts/lint-js.sh
