PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.requirements
CATALOGUE := niuniu_site/locale/zh_Hans/LC_MESSAGES/django

.PHONY: demo run test lint bench messages openapi pins

demo: $(READY)
	$(BIN)/python manage.py demo $(ARGS)

run: $(READY)
	$(BIN)/python manage.py serve $(ARGS)

test: $(READY)
	$(BIN)/python -m pytest -n auto --dist worksteal $(ARGS)

lint: .venv/.requirements-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings niuniu_site.tests.settings

bench: $(READY)
	$(BIN)/python -m benchmarks $(ARGS)

# Needs gettext. Collects new text for translation, and compiles what is translated.
messages: $(READY)
	$(BIN)/python manage.py makemessages -l zh_Hans --add-location file --no-obsolete --no-wrap \
		-i tests -i benchmarks -i var
	msgfmt --check-format -o $(CATALOGUE).mo $(CATALOGUE).po

openapi: $(READY)
	$(BIN)/python manage.py spectacular --file docs/openapi.yaml --settings niuniu_site.tests.settings

# Needs uv. Keeps the pins that still fit pyproject.toml; ARGS=--upgrade moves them all.
pins:
	uv pip compile -q --universal --python-version 3.11 --no-annotate --custom-compile-command "make pins" \
		pyproject.toml --extra test -o requirements.txt $(ARGS)
	uv pip compile -q --universal --python-version 3.11 --no-annotate --custom-compile-command "make pins" \
		pyproject.toml --extra lint -c requirements.txt -o requirements-lint.txt $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.%: %.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r $<
	touch $@

.venv/.requirements-lint: $(READY)
