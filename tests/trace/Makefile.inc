check_PROGRAMS += tests/test-trace
TESTS += tests/test-trace
tests_test_trace_SOURCES = \
	tests/log/capture.c tests/log/capture.h \
	tests/trace/fiber.c \
	tests/trace/frame.c \
	tests/trace/profile.c \
	tests/trace/query.c tests/trace/query.h \
	tests/trace/stream.c \
	tests/trace/zone.c
tests_test_trace_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_trace_CFLAGS = $(TEST_CFLAGS)
tests_test_trace_LDADD = $(TEST_LDADD)
