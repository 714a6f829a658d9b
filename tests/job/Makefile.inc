check_PROGRAMS += tests/test-job
TESTS += tests/test-job
tests_test_job_SOURCES = \
	tests/job/counter.c \
	tests/job/exceptions.c \
	tests/job/failure.c \
	tests/job/fairness.c \
	tests/job/future.c \
	tests/job/graph.c \
	tests/job/job_state.c \
	tests/job/lock.c \
	tests/job/coroutine_set.c \
	tests/job/parallel.c \
	tests/job/pinning.c \
	tests/job/pool.c tests/job/pool.h \
	tests/job/program.c \
	tests/job/queue.c \
	tests/job/scheduler.c \
	tests/job/serial.c \
	tests/job/signal.c \
	tests/job/stacks.c \
	tests/job/statistics.c \
	tests/log/capture.c tests/log/capture.h \
	tests/support/deny.c tests/support/deny.h
tests_test_job_CPPFLAGS = $(TEST_CPPFLAGS) -DMIGRANT_MODULE='"$(abs_top_builddir)/tests/job/migrant.so"'
tests_test_job_CFLAGS = $(TEST_CFLAGS)
tests_test_job_LDADD = $(TEST_LDADD)
tests_test_job_LDFLAGS = -export-dynamic
EXTRA_tests_test_job_DEPENDENCIES = tests/job/migrant.so

# It has a rule of its own so that -O2 comes after the user's CFLAGS.
tests/job/migrant.so: tests/job/migrant.c $(pkginclude_HEADERS)
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(CC) $(PUBLIC_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) -O2 -fPIC -shared -o $@ $<
EXTRA_DIST += tests/job/migrant.c
CLEANFILES += tests/job/migrant.so

TESTS += tests/job/cxx.sh
EXTRA_DIST += tests/job/cxx.sh tests/job/thrower.cpp

include tests/sweep/Makefile.inc
tests_test_sweep_SOURCES += tests/job/steady.c tests/job/sweep.c

EXTRA_DIST += tests/soaks/job-programs.sh
EXTRA_DIST += tests/support/spin.sh tests/models/park.pml tests/models/park.sh \
	tests/models/sleep.pml tests/models/sleep.sh
