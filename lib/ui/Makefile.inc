pkginclude_HEADERS += \
	lib/include/lumina/ui.h

lib_libcore_la_SOURCES += \
	lib/ui/inspector.c \
	lib/ui/overlay.c lib/ui/overlay.h \
	lib/ui/prompt.c lib/ui/prompt.h \
	lib/ui/toolkit.h \
	lib/ui/ui.c lib/ui/ui.h
