check_PROGRAMS += tests/test-gui
TESTS += tests/test-gui
tests_test_gui_SOURCES = \
	tests/engine/host.c tests/engine/host.h \
	tests/gui/fixture.c tests/gui/fixture.h \
	tests/gui/input.c \
	tests/gui/layout.c \
	tests/gui/misuse.c \
	tests/gui/text_field.c \
	tests/log/capture.c tests/log/capture.h
tests_test_gui_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_gui_CFLAGS = $(TEST_CFLAGS)
tests_test_gui_LDADD = $(TEST_LDADD)
