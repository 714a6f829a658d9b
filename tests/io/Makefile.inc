check_PROGRAMS += tests/no-io-uring
tests_no_io_uring_SOURCES = tests/support/deny.c tests/support/deny.h tests/support/no-io-uring.c
tests_no_io_uring_CPPFLAGS = $(TEST_CPPFLAGS)
tests_no_io_uring_CFLAGS = $(TEST_CFLAGS)

check_PROGRAMS += tests/test-io
TESTS += tests/test-io
tests_test_io_SOURCES = \
	tests/io/fixture.c tests/io/fixture.h \
	tests/io/read.c \
	tests/io/replace.c \
	tests/support/deny.c tests/support/deny.h
tests_test_io_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_io_CFLAGS = $(TEST_CFLAGS)
tests_test_io_LDADD = $(TEST_LDADD)
