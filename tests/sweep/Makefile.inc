# A subsystem joins the sweep from its own folder's fragment: tests_test_sweep_SOURCES += tests/NAME/sweep.c
check_PROGRAMS += tests/test-sweep
TESTS += tests/test-sweep
tests_test_sweep_SOURCES = \
	tests/sweep/faults.c tests/sweep/faults.h \
	tests/sweep/ledger.c \
	tests/sweep/sweep.c tests/sweep/sweep.h
tests_test_sweep_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_sweep_CFLAGS = $(TEST_CFLAGS)
tests_test_sweep_LDADD = $(TEST_LDADD)
tests_test_sweep_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=realloc,--wrap=free \
	-Wl,--wrap=mmap,--wrap=munmap,--wrap=mprotect,--wrap=eventfd,--wrap=pthread_create,--wrap=pthread_join
