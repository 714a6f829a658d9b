pkginclude_HEADERS += lib/include/lumina/net.h

lib_libcore_la_SOURCES += \
	lib/net/address.c lib/net/address.h \
	lib/net/connections.c lib/net/connections.h \
	lib/net/endpoint.c lib/net/endpoint.h \
	lib/net/framing.c lib/net/framing.h \
	lib/net/impairment.c lib/net/impairment.h \
	lib/net/inbox.c \
	lib/net/message_schema.c lib/net/message_schema.h \
	lib/net/net.c lib/net/net.h \
	lib/net/outbox.c \
	lib/net/receiver.c lib/net/receiver.h \
	lib/net/replication_client.c lib/net/replication_client.h \
	lib/net/replication_server.c lib/net/replication_server.h \
	lib/net/secrets.c lib/net/secrets.h \
	lib/net/send_window.c lib/net/send_window.h \
	lib/net/statistics.c \
	lib/net/transport_driver.h
