pkginclude_HEADERS += lib/include/lumina/file.h

lib_libcore_la_SOURCES += \
	lib/io/backend.c lib/io/backend.h \
	lib/io/call.c lib/io/call.h \
	lib/io/fallback.c \
	lib/io/file.c \
	lib/io/open.c lib/io/open.h \
	lib/io/poll.c \
	lib/io/read.c \
	lib/io/replace.c \
	lib/io/request.c lib/io/request.h \
	lib/io/ring.c \
	lib/io/sentry.c lib/io/sentry.h \
	lib/io/transfer.c lib/io/transfer.h
