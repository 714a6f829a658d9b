lib_libcore_la_SOURCES += \
	lib/engine/command_line.c lib/engine/command_line.h \
	lib/engine/engine.c \
	lib/engine/fixed_timestep.c lib/engine/fixed_timestep.h \
	lib/engine/frame_loop.c lib/engine/frame_loop.h \
	lib/engine/game_lifecycle.c lib/engine/game_lifecycle.h \
	lib/engine/project_template.c lib/engine/project_template.h \
	lib/engine/startup_load.c lib/engine/startup_load.h \
	lib/engine/subsystems.c lib/engine/subsystems.h \
	lib/engine/tick_runner.c lib/engine/tick_runner.h
