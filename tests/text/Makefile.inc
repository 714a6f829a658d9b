check_PROGRAMS += tests/test-text
TESTS += tests/test-text
tests_test_text_SOURCES = \
	tests/asset/fixture.c tests/asset/fixture.h \
	tests/engine/host.c tests/engine/host.h \
	tests/log/capture.c tests/log/capture.h \
	tests/support/deny.c tests/support/deny.h \
	tests/text/caret.c \
	tests/text/fixture.c tests/text/fixture.h \
	tests/text/fonts.c \
	tests/text/layout.c
tests_test_text_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_text_CFLAGS = $(TEST_CFLAGS)
tests_test_text_LDADD = $(TEST_LDADD)
