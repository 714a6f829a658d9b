pkginclude_HEADERS += lib/include/lumina/log.h

lib_libcore_la_SOURCES += \
	lib/log/backend.c lib/log/backend.h \
	lib/log/drain.c lib/log/drain.h \
	lib/log/file.c lib/log/file.h \
	lib/log/filter.h \
	lib/log/form.c lib/log/form.h \
	lib/log/history.c lib/log/history.h \
	lib/log/layout.c lib/log/layout.h \
	lib/log/level.c lib/log/level.h \
	lib/log/output.c lib/log/output.h \
	lib/log/print.c \
	lib/log/ring.c lib/log/ring.h \
	lib/log/roster.c lib/log/roster.h \
	lib/log/short.h \
	lib/log/sink.c lib/log/sink.h \
	lib/log/spool.c lib/log/spool.h \
	lib/log/stamp.c lib/log/stamp.h
