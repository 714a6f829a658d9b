check_PROGRAMS += tests/test-replication
TESTS += tests/test-replication
tests_test_replication_SOURCES = \
	tests/engine/host.c tests/engine/host.h \
	tests/log/capture.c tests/log/capture.h \
	tests/replication/budget.c \
	tests/replication/declarations.c \
	tests/replication/inputs.c \
	tests/replication/interest.c \
	tests/replication/interpolation.c \
	tests/replication/link.c tests/replication/link.h \
	tests/replication/messages.c \
	tests/replication/pair.c tests/replication/pair.h \
	tests/replication/prediction.c \
	tests/replication/state.c \
	tests/replication/tile_maps.c
tests_test_replication_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_replication_CFLAGS = $(TEST_CFLAGS)
tests_test_replication_LDADD = $(TEST_LDADD)
