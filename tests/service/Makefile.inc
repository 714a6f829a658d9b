check_PROGRAMS += tests/stand-in
tests_stand_in_SOURCES = tests/service/stand-in.c
tests_stand_in_CPPFLAGS = $(TEST_CPPFLAGS)
tests_stand_in_CFLAGS = $(TEST_CFLAGS)
tests_stand_in_LDADD = lib/libcore.la

check_LTLIBRARIES += tests/town.la
tests_town_la_SOURCES = tests/service/town.c
tests_town_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
tests_town_la_CFLAGS = $(TEST_CFLAGS)
tests_town_la_LDFLAGS = -module -avoid-version -shared -rpath /nowhere
tests_town_la_LIBADD = lib/liblumina.la

check_LTLIBRARIES += tests/lobby.la
tests_lobby_la_SOURCES = tests/service/lobby.c
tests_lobby_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
tests_lobby_la_CFLAGS = $(TEST_CFLAGS)
tests_lobby_la_LDFLAGS = -module -avoid-version -shared -rpath /nowhere
tests_lobby_la_LIBADD = lib/liblumina.la

SERVICE_TESTS = \
	tests/service/config.sh \
	tests/service/control.sh \
	tests/service/daemon.sh \
	tests/service/hosting.sh \
	tests/service/network.sh
TESTS += $(SERVICE_TESTS)
EXTRA_DIST += $(SERVICE_TESTS) tests/service/server.sh tests/soaks/server.sh
