pkginclude_HEADERS += lib/include/lumina/draw.h

lib_libcore_la_SOURCES += \
	lib/text/caret.c lib/text/caret.h \
	lib/text/layout.c lib/text/layout.h \
	lib/text/layout_cache.c lib/text/layout_cache.h \
	lib/text/measure.c lib/text/measure.h \
	lib/text/sanitize.c lib/text/sanitize.h \
	lib/text/text_desc.c lib/text/text_desc.h \
	lib/text/text_driver.h
