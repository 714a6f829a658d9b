check_PROGRAMS += tests/test-base
TESTS += tests/test-base
tests_test_base_SOURCES = \
	tests/base/descriptor.c \
	tests/base/status.c \
	tests/base/thread.c
tests_test_base_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_base_CFLAGS = $(TEST_CFLAGS)
tests_test_base_LDADD = $(TEST_LDADD)
