check_PROGRAMS += tests/test-audio tests/test-callback
TESTS += tests/test-audio tests/audio/file.sh tests/audio/pipewire.sh
EXTRA_DIST += tests/audio/file.sh tests/audio/pipewire.sh tests/audio/server.sh
tests_test_audio_SOURCES = \
	tests/asset/fixture.c tests/asset/fixture.h \
	tests/audio/bus.c \
	tests/audio/fixture.c tests/audio/fixture.h \
	tests/audio/kernels.c \
	tests/audio/mixer.c \
	tests/audio/place.c \
	tests/audio/stream.c \
	tests/audio/voice.c \
	tests/engine/host.c tests/engine/host.h \
	tests/log/capture.c tests/log/capture.h \
	tests/support/deny.c tests/support/deny.h
tests_test_audio_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_audio_CFLAGS = $(TEST_CFLAGS)
tests_test_audio_LDADD = $(TEST_LDADD)

# pipewire.sh runs this.
tests_test_callback_SOURCES = tests/audio/callback.c
tests_test_callback_CPPFLAGS = $(PUBLIC_CPPFLAGS)
tests_test_callback_CFLAGS = $(TEST_CFLAGS)
tests_test_callback_LDADD = lib/liblumina.la -ldl -lm
tests_test_callback_LDFLAGS = -no-install -export-dynamic

tests_test_sweep_SOURCES += tests/audio/sweep.c
