lib_libcore_la_SOURCES += \
	lib/subsystem/engine_state.c lib/subsystem/engine_state.h \
	lib/subsystem/run_options.h \
	lib/subsystem/side_effects.c lib/subsystem/side_effects.h \
	lib/subsystem/subsystem.c lib/subsystem/subsystem.h
