check_PROGRAMS += tests/test-simulation
TESTS += tests/test-simulation
tests_test_simulation_SOURCES = \
	tests/engine/host.c tests/engine/host.h \
	tests/log/capture.c tests/log/capture.h \
	tests/simulation/effects.c \
	tests/simulation/fixture.c tests/simulation/fixture.h \
	tests/simulation/rewind.c \
	tests/simulation/sound.c
tests_test_simulation_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_simulation_CFLAGS = $(TEST_CFLAGS)
tests_test_simulation_LDADD = $(TEST_LDADD)
