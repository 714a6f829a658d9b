pkginclude_HEADERS += lib/include/lumina/save.h

lib_libcore_la_SOURCES += \
	lib/save/autosaves.c lib/save/autosaves.h \
	lib/save/final_save.c lib/save/final_save.h \
	lib/save/preview.c lib/save/preview.h \
	lib/save/saves.c lib/save/saves.h \
	lib/save/slots.c lib/save/slots.h \
	lib/save/spare_pages.c lib/save/spare_pages.h
