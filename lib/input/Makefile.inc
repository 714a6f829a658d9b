pkginclude_HEADERS += lib/include/lumina/input.h

lib_libcore_la_SOURCES += \
	lib/input/input.c lib/input/input.h
