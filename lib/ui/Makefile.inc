pkginclude_HEADERS += \
	lib/include/lumina/ui.h

lib_libcore_la_SOURCES += \
	lib/ui/console_panel.c lib/ui/console_panel.h \
	lib/ui/inspector.c \
	lib/ui/network_panel.c lib/ui/network_panel.h \
	lib/ui/overlay.c lib/ui/overlay.h \
	lib/ui/timeline_panel.c lib/ui/timeline_panel.h \
	lib/ui/ui.c lib/ui/ui.h \
	lib/ui/ui_driver.h
