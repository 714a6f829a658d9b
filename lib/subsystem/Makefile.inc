lib_libcore_la_SOURCES += \
	lib/subsystem/effects.c lib/subsystem/effects.h \
	lib/subsystem/engine_state.c lib/subsystem/engine_state.h \
	lib/subsystem/options.h \
	lib/subsystem/subsystem.c lib/subsystem/subsystem.h
