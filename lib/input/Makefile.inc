pkginclude_HEADERS += lib/include/lumina/input.h

lib_libcore_la_SOURCES += \
	lib/input/input_record.c lib/input/input_record.h
