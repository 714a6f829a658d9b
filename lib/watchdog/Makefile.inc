pkginclude_HEADERS += lib/include/lumina/watchdog.h

lib_libcore_la_SOURCES += \
	lib/watchdog/extension.c lib/watchdog/extension.h \
	lib/watchdog/hooks.c lib/watchdog/hooks.h \
	lib/watchdog/watchdog.c
