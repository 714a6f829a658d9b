check_PROGRAMS += tests/test-net
TESTS += tests/test-net
tests_test_net_SOURCES = \
	tests/net/formats.c \
	tests/net/framing.c \
	tests/net/loopback.c tests/net/loopback.h \
	tests/net/send_window.c \
	tests/net/transport.c
tests_test_net_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_net_CFLAGS = $(TEST_CFLAGS)
tests_test_net_LDADD = $(TEST_LDADD)
