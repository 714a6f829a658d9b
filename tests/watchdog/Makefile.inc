check_PROGRAMS += tests/patient
tests_patient_SOURCES = \
	tests/watchdog/patient.c tests/watchdog/patient.h \
	tests/watchdog/patient_crashes.c \
	tests/watchdog/patient_threads.c \
	tests/watchdog/patient_waits.c
tests_patient_CPPFLAGS = $(PUBLIC_CPPFLAGS)
tests_patient_CFLAGS = $(TEST_CFLAGS) -g
tests_patient_LDFLAGS = -no-install
tests_patient_LDADD = lib/liblumina.la

WATCHDOG_TESTS = \
	tests/watchdog/adversity.sh \
	tests/watchdog/crash.sh \
	tests/watchdog/faults.sh \
	tests/watchdog/gdb.sh \
	tests/watchdog/hang.sh \
	tests/watchdog/loop.sh
TESTS += $(WATCHDOG_TESTS)
EXTRA_DIST += $(WATCHDOG_TESTS) tests/watchdog/patient.sh

check_PROGRAMS += tests/test-watchdog
TESTS += tests/test-watchdog
tests_test_watchdog_SOURCES = tests/watchdog/api.c
tests_test_watchdog_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_watchdog_CFLAGS = $(TEST_CFLAGS)
tests_test_watchdog_LDADD = $(TEST_LDADD)

tests_test_sweep_SOURCES += tests/watchdog/sweep.c
