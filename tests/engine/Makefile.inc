check_PROGRAMS += tests/test-engine
TESTS += tests/test-engine
tests_test_engine_SOURCES = \
	tests/engine/black_box.c \
	tests/engine/coroutine.c \
	tests/engine/frame.c \
	tests/engine/host.c tests/engine/host.h \
	tests/engine/memory.c \
	tests/engine/fixed_timestep.c \
	tests/engine/post.c \
	tests/engine/redeclare.c \
	tests/engine/replay.c \
	tests/engine/spare_pages.c \
	tests/engine/step.c \
	tests/log/capture.c tests/log/capture.h
tests_test_engine_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_engine_CFLAGS = $(TEST_CFLAGS)
tests_test_engine_LDADD = $(TEST_LDADD)

tests_test_sweep_SOURCES += tests/engine/sweep.c
