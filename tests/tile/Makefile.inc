check_PROGRAMS += tests/test-tile
TESTS += tests/test-tile
tests_test_tile_SOURCES = \
	tests/tile/grid.c \
	tests/tile/layouts.h
tests_test_tile_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_tile_CFLAGS = $(TEST_CFLAGS)
tests_test_tile_LDADD = $(TEST_LDADD)
