check_PROGRAMS += tests/test-level
TESTS += tests/test-level tests/level/game.sh tests/level/tiled.sh
EXTRA_DIST += tests/level/game.sh tests/level/tiled.sh
tests_test_level_SOURCES = \
	tests/asset/fixture.c tests/asset/fixture.h \
	tests/engine/host.c tests/engine/host.h \
	tests/level/exports.c \
	tests/level/fixture.c tests/level/fixture.h \
	tests/level/map_errors.c \
	tests/level/maps.c \
	tests/level/properties.c \
	tests/level/scenes.c \
	tests/log/capture.c tests/log/capture.h \
	tests/support/deny.c tests/support/deny.h
tests_test_level_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_level_CFLAGS = $(TEST_CFLAGS)
tests_test_level_LDADD = $(TEST_LDADD)
tests_test_sweep_SOURCES += tests/level/sweep.c
