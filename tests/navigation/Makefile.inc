check_PROGRAMS += tests/test-navigation
TESTS += tests/test-navigation tests/navigation/town.sh
EXTRA_DIST += tests/navigation/town.c tests/navigation/town.sh
tests_test_navigation_SOURCES = \
	tests/engine/host.c tests/engine/host.h \
	tests/log/capture.c tests/log/capture.h \
	tests/navigation/agents.c \
	tests/navigation/crowds.c \
	tests/navigation/fixture.c tests/navigation/fixture.h \
	tests/navigation/paths.c \
	tests/navigation/tiles.c \
	tests/simulation/fixture.c tests/simulation/fixture.h
tests_test_navigation_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_navigation_CFLAGS = $(TEST_CFLAGS)
tests_test_navigation_LDADD = $(TEST_LDADD)
tests_test_sweep_SOURCES += tests/navigation/sweep.c
