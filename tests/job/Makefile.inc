check_PROGRAMS += tests/test-job
TESTS += tests/test-job
tests_test_job_SOURCES = \
	tests/log/capture.c tests/log/capture.h \
	tests/job/counter.c \
	tests/job/failure.c \
	tests/job/fairness.c \
	tests/job/lock.c \
	tests/job/parallel.c \
	tests/job/pool.c tests/job/pool.h \
	tests/job/program.c \
	tests/job/queue.c \
	tests/job/scheduler.c \
	tests/job/signal.c \
	tests/job/statistics.c
tests_test_job_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_job_CFLAGS = $(TEST_CFLAGS)
tests_test_job_LDADD = $(TEST_LDADD)

include tests/sweep/Makefile.inc
tests_test_sweep_SOURCES += tests/job/steady.c tests/job/sweep.c

EXTRA_DIST += tests/soaks/job-programs.sh
