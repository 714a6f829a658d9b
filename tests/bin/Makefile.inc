RUN_TESTS = \
	tests/bin/autosaves.sh \
	tests/bin/command-line.sh \
	tests/bin/determinism.sh \
	tests/bin/diagnostics.sh \
	tests/bin/flock.sh \
	tests/bin/life.sh \
	tests/bin/modules.sh \
	tests/bin/padding.sh \
	tests/bin/reload.sh \
	tests/bin/replay.sh \
	tests/bin/saves.sh \
	tests/bin/slots.sh
TESTS += $(RUN_TESTS)
EXTRA_DIST += $(RUN_TESTS) tests/bin/realm.sh tests/soaks/flock.sh tests/soaks/kills.sh
