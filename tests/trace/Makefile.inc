check_PROGRAMS += tests/test-trace
TESTS += tests/test-trace
tests_test_trace_SOURCES = \
	tests/log/capture.c tests/log/capture.h \
	tests/trace/fiber.c \
	tests/trace/frame.c \
	tests/trace/profile.c \
	tests/trace/query.c tests/trace/query.h \
	tests/trace/reload.c \
	tests/trace/scheduler.c \
	tests/trace/stream.c \
	tests/trace/zone.c
tests_test_trace_CPPFLAGS = $(TEST_CPPFLAGS) -DMODULE_FOLDER='"$(abs_top_builddir)/tests/trace/.libs"'
tests_test_trace_CFLAGS = $(TEST_CFLAGS)
tests_test_trace_LDADD = $(TEST_LDADD)
tests_test_trace_LDFLAGS = -export-dynamic
EXTRA_tests_test_trace_DEPENDENCIES = tests/trace/module-old.la tests/trace/module-new.la

# Without -rpath, libtool makes no shared object of what it does not install.
check_LTLIBRARIES += tests/trace/module-old.la tests/trace/module-new.la
tests_trace_module_old_la_SOURCES = tests/trace/module.c
tests_trace_module_old_la_CPPFLAGS = $(PUBLIC_CPPFLAGS) -DBUILD='"old"'
tests_trace_module_old_la_LDFLAGS = -module -avoid-version -rpath /nowhere
tests_trace_module_new_la_SOURCES = tests/trace/module.c
tests_trace_module_new_la_CPPFLAGS = $(PUBLIC_CPPFLAGS) -DBUILD='"new"'
tests_trace_module_new_la_LDFLAGS = $(tests_trace_module_old_la_LDFLAGS)

check_PROGRAMS += tests/test-shortage
TESTS += tests/test-shortage
tests_test_shortage_SOURCES = tests/log/capture.c tests/sweep/faults.c tests/trace/shortage.c
tests_test_shortage_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_shortage_CFLAGS = $(TEST_CFLAGS)
tests_test_shortage_LDADD = $(TEST_LDADD)
tests_test_shortage_LDFLAGS = $(tests_test_sweep_LDFLAGS)
