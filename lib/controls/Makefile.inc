pkginclude_HEADERS += lib/include/lumina/control.h

lib_libcore_la_SOURCES += \
	lib/controls/controls.c lib/controls/controls.h \
	lib/controls/state.c
