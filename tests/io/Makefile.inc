check_PROGRAMS += tests/no-io-uring
tests_no_io_uring_SOURCES = tests/support/deny.c tests/support/deny.h tests/support/no-io-uring.c
tests_no_io_uring_CPPFLAGS = $(TEST_CPPFLAGS)
tests_no_io_uring_CFLAGS = $(TEST_CFLAGS)

check_PROGRAMS += tests/test-io
TESTS += tests/test-io
tests_test_io_SOURCES = \
	tests/io/backend.c \
	tests/io/cancel.c \
	tests/io/file.c \
	tests/io/fixture.c tests/io/fixture.h \
	tests/io/poll.c \
	tests/io/pressure.c \
	tests/io/read.c \
	tests/io/replace.c \
	tests/log/capture.c tests/log/capture.h \
	tests/support/deny.c tests/support/deny.h \
	tests/trace/query.c tests/trace/query.h
tests_test_io_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_io_CFLAGS = $(TEST_CFLAGS)
tests_test_io_LDADD = $(TEST_LDADD)

tests_test_sweep_SOURCES += tests/io/sweep.c tests/support/deny.c tests/support/deny.h
