check_PROGRAMS += tests/test-log
TESTS += tests/test-log
tests_test_log_SOURCES = \
	tests/log/capture.c tests/log/capture.h \
	tests/log/format.c \
	tests/log/level.c \
	tests/log/loss.c \
	tests/log/order.c \
	tests/log/process.c \
	tests/log/reader.c \
	tests/log/sink.c
tests_test_log_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_log_CFLAGS = $(TEST_CFLAGS)
tests_test_log_LDADD = $(TEST_LDADD)
