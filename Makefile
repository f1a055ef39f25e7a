PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
NODE_BIN := build/node/node_modules/.bin
PYTEST_FLAGS ?= -n auto --dist worksteal
DEMO := build/demo
SCENE := examples/courtyard/courtyard.scene

.PHONY: demo test lint benchmarks

demo: $(VENV)/.test
	$(BIN)/ogretool convert $(SCENE) $(DEMO)/courtyard.bscene --bundle
	$(BIN)/ogretool inspect $(DEMO)/courtyard.bscene --tree
	$(BIN)/ogretool diff $(SCENE) $(DEMO)/courtyard.bscene
	$(BIN)/ogretool convert examples/ramp/ramp.scene $(DEMO)/ramp.mesh --object ramp
	$(BIN)/ogretool convert $(SCENE) $(DEMO)/courtyard.glb
	$(BIN)/ogretool convert $(SCENE) $(DEMO)/courtyard.pk3
	$(BIN)/ogretool inspect $(DEMO)/courtyard.pk3 --map courtyard
	$(BIN)/ogretool validate examples/courtyard $(DEMO)/courtyard.pk3

test: $(VENV)/.test
	$(BIN)/python -m pytest $(PYTEST_FLAGS)

lint: $(VENV)/.dev $(NODE_BIN)/biome
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NODE_BIN)/tsc
	$(NODE_BIN)/biome check --error-on-warnings

benchmarks: $(VENV)/.benchmarks
	$(BIN)/python -m benchmarks

$(NODE_BIN)/biome:
	npm install --silent --no-package-lock --no-audit --no-fund --prefix build/node typescript@7 @biomejs/biome@2.6

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Installs the package with the extra that the target is named after.
$(VENV)/.test $(VENV)/.dev $(VENV)/.benchmarks: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$(subst .,,$(@F))]'
	touch $@
