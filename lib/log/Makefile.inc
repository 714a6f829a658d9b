pkginclude_HEADERS += lib/include/lumina/log.h

lib_libcore_la_SOURCES += \
	lib/log/backend.c lib/log/backend.h \
	lib/log/category_levels.c lib/log/category_levels.h \
	lib/log/drain.c lib/log/drain.h \
	lib/log/file_sink.c lib/log/file_sink.h \
	lib/log/format_parser.c lib/log/format_parser.h \
	lib/log/format_printer.c \
	lib/log/history.c lib/log/history.h \
	lib/log/layout.c lib/log/layout.h \
	lib/log/repeat_filter.h \
	lib/log/ring.c lib/log/ring.h \
	lib/log/safe_write.c lib/log/safe_write.h \
	lib/log/short_string.h \
	lib/log/sink.c lib/log/sink.h \
	lib/log/spool.c lib/log/spool.h \
	lib/log/thread_buffers.c lib/log/thread_buffers.h \
	lib/log/timestamp.c lib/log/timestamp.h
