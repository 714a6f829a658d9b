lib_libcore_la_SOURCES += \
	lib/service/commands.c lib/service/commands.h \
	lib/service/config.c lib/service/config.h \
	lib/service/diagnostics.c lib/service/diagnostics.h \
	lib/service/inspect.c \
	lib/service/metrics.c lib/service/metrics.h \
	lib/service/notify.c lib/service/notify.h \
	lib/service/options.c lib/service/options.h \
	lib/service/service.c lib/service/service.h \
	lib/service/signals.c lib/service/signals.h \
	lib/service/timeline_commands.c
