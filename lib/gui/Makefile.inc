pkginclude_HEADERS += lib/include/lumina/gui.h

lib_libcore_la_SOURCES += \
	lib/gui/automation.c \
	lib/gui/draw.c lib/gui/draw.h \
	lib/gui/focus.c lib/gui/focus.h \
	lib/gui/gui.c lib/gui/gui.h \
	lib/gui/input.c lib/gui/input.h \
	lib/gui/layout.c lib/gui/layout.h \
	lib/gui/pointer.c lib/gui/pointer.h \
	lib/gui/text_field.c lib/gui/text_field.h \
	lib/gui/tree.c lib/gui/tree.h \
	lib/gui/widgets.c
