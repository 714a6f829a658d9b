check_PROGRAMS += tests/test-asset
TESTS += tests/test-asset tests/asset/media.sh tests/asset/samples.sh
EXTRA_DIST += tests/asset/dump.sh tests/asset/media.sh tests/asset/samples.sh
tests_test_asset_SOURCES = \
	tests/asset/fixture.c tests/asset/fixture.h \
	tests/asset/models.c \
	tests/asset/paths.c \
	tests/asset/registry.c \
	tests/asset/ticks.c \
	tests/asset/watch.c \
	tests/engine/host.c tests/engine/host.h \
	tests/log/capture.c tests/log/capture.h \
	tests/support/deny.c tests/support/deny.h
tests_test_asset_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_asset_CFLAGS = $(TEST_CFLAGS)
tests_test_asset_LDADD = $(TEST_LDADD)

tests_test_sweep_SOURCES += tests/asset/sweep.c
