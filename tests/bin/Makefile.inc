RUN_TESTS = \
	tests/bin/command-line.sh \
	tests/bin/diagnostics.sh \
	tests/bin/flock.sh \
	tests/bin/life.sh \
	tests/bin/modules.sh \
	tests/bin/saves.sh
TESTS += $(RUN_TESTS)
EXTRA_DIST += $(RUN_TESTS) tests/soaks/flock.sh
