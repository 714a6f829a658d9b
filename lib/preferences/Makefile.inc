pkginclude_HEADERS += lib/include/lumina/preferences.h

lib_libcore_la_SOURCES += \
	lib/preferences/bindings.c \
	lib/preferences/game_struct.c \
	lib/preferences/ini_document.c lib/preferences/ini_document.h \
	lib/preferences/preferences.c lib/preferences/preferences.h \
	lib/preferences/preferences_file.c lib/preferences/preferences_file.h
