# make demo [TABLE=my.qza]   run core-network, and export its pages
# make test [ARGS=...]       run the tests
# make test-packages         install a wheel, an sdist and a git URL elsewhere, and use each
# make lint                  run ruff, mypy and ESLint
.PHONY: setup demo test test-packages lint
unexport PYTHONDONTWRITEBYTECODE

PLUGIN := q2_micronet/plugin_setup.py $(wildcard q2_micronet/actions/*.py q2_micronet/registration/*.py)

setup: .venv/cached

.venv/installed: .python-version pyproject.toml scripts/setup.sh scripts/common.sh scripts/qiime*.py
	scripts/setup.sh
	@touch $@

# The CLI notices a new version of a plugin, but not an edit. An editable install has no bytecode.
.venv/cached: .venv/installed $(PLUGIN)
	.venv/bin/python -m compileall -q q2_micronet
	.venv/bin/qiime dev refresh-cache
	@touch $@

demo: setup
	@scripts/demo.sh "$(TABLE)"

test: setup
	.venv/bin/python -m pytest -n auto $(ARGS)

test-packages: setup
	scripts/test-packages.sh wheel sdist git

lint: setup
	.venv/bin/python -m ruff check .
	.venv/bin/python -m ruff format --check .
	.venv/bin/python -m mypy
	scripts/lint-js.sh
