# Every test program and script speaks TAP, so the summary counts single tests.
TEST_EXTENSIONS = .sh
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/contrib/build-aux/tap-driver.sh
SH_LOG_DRIVER = $(LOG_DRIVER)
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' \
	XDG_CACHE_HOME='$(abs_top_builddir)/tests/cache' \
	LSAN_OPTIONS="print_suppressions=0 suppressions='$(abs_top_srcdir)/tests/support/leaks.supp'" \
	CC='$(CC)' CXX='$(CXX)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)' MAKE='$(MAKE)' bin_PROGRAMS='$(bin_PROGRAMS)';
EXTRA_DIST += tests/support/leaks.supp tests/support/races.supp tests/support/run.sh tests/support/tap.sh

TEST_CPPFLAGS = $(PRIVATE_CPPFLAGS) -I$(top_srcdir)/tests $(CHECK_CFLAGS)
TEST_CFLAGS = -std=gnu11 -pthread -Wall -Wextra
TEST_LDADD = tests/libsupport.la lib/libcore.la $(CHECK_LIBS)

# These depend on how fibers switch, so CI runs them with both switches.
FIBER_TESTS = tests/test-log tests/test-trace tests/test-job tests/test-io tests/test-engine \
	tests/watchdog/faults.sh tests/watchdog/gdb.sh tests/watchdog/hang.sh tests/bin/life.sh

# These play whole games, which takes minutes under a sanitizer, so CI has that among its long stages.
LONG_TESTS = tests/games/arena.sh tests/games/islands.sh tests/render/examples.sh tests/timeline/rollback.sh

include tests/project/Makefile.inc
include tests/packaging/Makefile.inc
include tests/released/Makefile.inc

# It builds a copy of the source in coverage/, so that this build keeps its flags.
COVERAGE_FLAGS = -O1 -g -fno-inline --coverage -fprofile-update=prefer-atomic
.PHONY: coverage
coverage:
	$(MAKE) $(AM_MAKEFLAGS) distdir distdir=coverage
	cd coverage && ./configure -q CC=gcc CXX=g++ CFLAGS='$(COVERAGE_FLAGS)' CXXFLAGS='$(COVERAGE_FLAGS)'
	$(MAKE) -C coverage check TESTS='$(filter-out $(PROJECT_TESTS),$(TESTS))'
	cd coverage && gcovr --filter lib/ --txt lines.txt --print-summary --fail-under-line 90 lib
	@echo 'The lines that no test reaches are in coverage/lines.txt'

if HAVE_CHECK
check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/test.c tests/support/test.h
tests_libsupport_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libsupport_la_CFLAGS = $(TEST_CFLAGS)

# The games take longest, so they start first.
include tests/games/Makefile.inc
include tests/portability/Makefile.inc
include tests/base/Makefile.inc
include tests/log/Makefile.inc
include tests/timeline/Makefile.inc
include tests/trace/Makefile.inc
include tests/job/Makefile.inc
include tests/watchdog/Makefile.inc
include tests/io/Makefile.inc
include tests/world/Makefile.inc
include tests/engine/Makefile.inc
include tests/simulation/Makefile.inc
include tests/asset/Makefile.inc
include tests/audio/Makefile.inc
include tests/physics/Makefile.inc
include tests/navigation/Makefile.inc
include tests/tile/Makefile.inc
include tests/level/Makefile.inc
include tests/text/Makefile.inc
include tests/gui/Makefile.inc
include tests/render/Makefile.inc
include tests/preferences/Makefile.inc
include tests/match/Makefile.inc
include tests/replication/Makefile.inc
include tests/net/Makefile.inc
include tests/bin/Makefile.inc
include tests/service/Makefile.inc
include tests/fuzz/Makefile.inc
else
# This is made before any test runs.
check_DATA = check-is-missing
check-is-missing:
	@echo 'make check needs the Check library (Debian package "check"): install it and run configure again' >&2
	@exit 1
endif
