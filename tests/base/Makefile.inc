check_PROGRAMS += tests/test-base
TESTS += tests/test-base
tests_test_base_SOURCES = \
	tests/base/cpus.c \
	tests/base/descriptor.c \
	tests/base/elementary.c \
	tests/base/heap.c \
	tests/base/id_map.c \
	tests/base/initializer.c \
	tests/base/status.c \
	tests/base/thread.c \
	tests/log/capture.c tests/log/capture.h
tests_test_base_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_base_CFLAGS = $(TEST_CFLAGS)
tests_test_base_LDADD = $(TEST_LDADD)
