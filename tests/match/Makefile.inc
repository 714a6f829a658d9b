check_PROGRAMS += tests/test-match
TESTS += tests/test-match tests/match/duel.sh tests/match/peers.sh
tests_test_match_SOURCES = \
	tests/engine/host.c tests/engine/host.h \
	tests/log/capture.c tests/log/capture.h \
	tests/match/alone.c \
	tests/match/lan.c tests/match/lan.h \
	tests/match/sessions.c
tests_test_match_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_match_CFLAGS = $(TEST_CFLAGS)
tests_test_match_LDADD = $(TEST_LDADD)
EXTRA_DIST += tests/match/duel.sh tests/match/peers.sh tests/match/tally.c tests/soaks/duel.sh
