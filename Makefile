PYTHON ?= python3
# These reach every kernel, and run a second time with bounds checking.
KERNEL_TESTS = tests/species_chain tests/likelihood tests/fitting/test_em.py tests/discovery tests/scanning tests/formats/test_maf.py

.PHONY: demo test benchmark pictures

demo: .venv-demo/installed
	rm -rf demo
	.venv-demo/bin/phylomotif simulate --example -o demo/data
	.venv-demo/bin/phylomotif discover --peaks demo/data/peaks.narrowPeak --genome demo/data/genome.fa \
		--reference speciesA --relatives demo/data/relatives -o demo/result

test: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/pytest -n 2
	cache=$$(mktemp -d) && NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$$cache .venv/bin/pytest $(KERNEL_TESTS) && rm -r $$cache

benchmark: .venv/installed
	status=0; for name in iterations runs speed load maf genomes scanning accuracy significance large enrichment history; do .venv/bin/python benchmarks/$$name.py || status=1; echo; done; exit $$status

pictures: .venv/installed
	.venv/bin/python docs/guide/pictures.py

.venv/installed: EXTRAS = [dev]

%/installed: pyproject.toml
	$(PYTHON) -m venv $*
	$*/bin/pip install --quiet --editable '.$(EXTRAS)'
	touch $@
