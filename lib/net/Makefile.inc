pkginclude_HEADERS += lib/include/lumina/net.h

lib_libcore_la_SOURCES += \
	lib/net/inbox.c \
	lib/net/links.c lib/net/links.h \
	lib/net/net.c lib/net/net.h \
	lib/net/outbox.c \
	lib/net/pack.c lib/net/pack.h \
	lib/net/protocol.c lib/net/protocol.h \
	lib/net/publish.c lib/net/publish.h \
	lib/net/replica.c lib/net/replica.h
