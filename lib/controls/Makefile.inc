pkginclude_HEADERS += lib/include/lumina/control.h

lib_libcore_la_SOURCES += \
	lib/controls/control_names.c lib/controls/control_names.h \
	lib/controls/control_state.c \
	lib/controls/controls.c lib/controls/controls.h
