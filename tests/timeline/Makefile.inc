TIMELINE_TESTS = \
	tests/timeline/diff.sh \
	tests/timeline/panel.sh \
	tests/timeline/queries.sh \
	tests/timeline/rewind.sh \
	tests/timeline/rollback.sh
TESTS += $(TIMELINE_TESTS)
EXTRA_DIST += $(TIMELINE_TESTS) tests/timeline/fixture.sh tests/timeline/probe.c
