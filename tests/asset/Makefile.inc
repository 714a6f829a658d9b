check_PROGRAMS += tests/test-asset
TESTS += tests/test-asset tests/asset/media.sh tests/asset/samples.sh
EXTRA_DIST += tests/asset/dump.sh tests/asset/media.sh tests/asset/samples.sh
tests_test_asset_SOURCES = \
	tests/asset/decoded.c tests/asset/decoded.h \
	tests/asset/fixture.c tests/asset/fixture.h \
	tests/asset/gltf.c \
	tests/asset/gltf_builder.c tests/asset/gltf_builder.h \
	tests/asset/model_limits.c \
	tests/asset/models.c \
	tests/asset/obj.c \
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
