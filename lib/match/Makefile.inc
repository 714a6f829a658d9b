pkginclude_HEADERS += lib/include/lumina/match.h
lib_libcore_la_SOURCES += \
	lib/match/client.c \
	lib/match/desync.c lib/match/desync.h \
	lib/match/game.h \
	lib/match/host.c \
	lib/match/input_history.c lib/match/input_history.h \
	lib/match/input_packet.c lib/match/input_packet.h \
	lib/match/manifest.c lib/match/manifest.h \
	lib/match/match.c lib/match/match.h \
	lib/match/match_api.c \
	lib/match/rollback.c lib/match/rollback.h \
	lib/match/session.c lib/match/session.h \
	lib/match/simulation_game.c lib/match/simulation_game.h
