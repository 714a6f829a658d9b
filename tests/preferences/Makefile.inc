check_PROGRAMS += tests/test-preferences
TESTS += tests/test-preferences tests/preferences/playing.sh
EXTRA_DIST += tests/preferences/playing.sh
tests_test_preferences_SOURCES = \
	tests/asset/fixture.c tests/asset/fixture.h \
	tests/engine/host.c tests/engine/host.h \
	tests/log/capture.c tests/log/capture.h \
	tests/preferences/bindings.c \
	tests/preferences/preferences.c \
	tests/support/deny.c tests/support/deny.h
tests_test_preferences_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_preferences_CFLAGS = $(TEST_CFLAGS)
tests_test_preferences_LDADD = $(TEST_LDADD)
tests_test_sweep_SOURCES += tests/preferences/sweep.c
