pkginclude_HEADERS += \
	lib/include/lumina/control.h \
	lib/include/lumina/input.h

lib_libcore_la_SOURCES += \
	lib/input/controls.c lib/input/controls.h \
	lib/input/input.c lib/input/input.h \
	lib/input/state.c
