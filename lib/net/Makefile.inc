pkginclude_HEADERS += lib/include/lumina/net.h

lib_libcore_la_SOURCES += \
	lib/net/connections.c lib/net/connections.h \
	lib/net/inbox.c \
	lib/net/message_schema.c lib/net/message_schema.h \
	lib/net/net.c lib/net/net.h \
	lib/net/outbox.c \
	lib/net/pack.c lib/net/pack.h \
	lib/net/replication_client.c lib/net/replication_client.h \
	lib/net/replication_server.c lib/net/replication_server.h
