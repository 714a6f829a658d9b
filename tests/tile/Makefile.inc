check_PROGRAMS += tests/test-tile
TESTS += tests/test-tile tests/tile/colony.sh
EXTRA_DIST += tests/tile/colony.sh
tests_test_tile_SOURCES = \
	tests/asset/fixture.c tests/asset/fixture.h \
	tests/engine/host.c tests/engine/host.h \
	tests/log/capture.c tests/log/capture.h \
	tests/physics/fixture.c tests/physics/fixture.h \
	tests/simulation/fixture.c tests/simulation/fixture.h \
	tests/support/deny.c tests/support/deny.h \
	tests/tile/colliders.c \
	tests/tile/grid.c \
	tests/tile/layouts.h \
	tests/tile/maps.c \
	tests/tile/paths.c \
	tests/tile/rewind.c
tests_test_tile_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_tile_CFLAGS = $(TEST_CFLAGS)
tests_test_tile_LDADD = $(TEST_LDADD)
tests_test_sweep_SOURCES += tests/tile/sweep.c
