pkginclude_HEADERS += lib/include/lumina/console.h

lib_libcore_la_SOURCES += \
	lib/console/console.c lib/console/console.h \
	lib/console/control_server.c lib/console/control_server.h \
	lib/console/registry.c lib/console/registry.h \
	lib/console/reply.c lib/console/reply.h \
	lib/console/request.c lib/console/request.h \
	lib/console/setting.c lib/console/setting.h \
	lib/console/socket.c lib/console/socket.h
