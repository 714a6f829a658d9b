RUN_TESTS = \
	tests/bin/command-line.sh \
	tests/bin/determinism.sh \
	tests/bin/diagnostics.sh \
	tests/bin/flock.sh \
	tests/bin/life.sh \
	tests/bin/modules.sh \
	tests/bin/reload.sh \
	tests/bin/replay.sh \
	tests/bin/saves.sh \
	tests/bin/slots.sh
TESTS += $(RUN_TESTS)
EXTRA_DIST += $(RUN_TESTS) tests/soaks/flock.sh
