lib_libcore_la_SOURCES += \
	lib/engine/command_line.c lib/engine/command_line.h \
	lib/engine/engine.c \
	lib/engine/first_save.c lib/engine/first_save.h \
	lib/engine/frame_loop.c lib/engine/frame_loop.h \
	lib/engine/game.c lib/engine/game.h \
	lib/engine/pacer.c lib/engine/pacer.h \
	lib/engine/starter.c lib/engine/starter.h \
	lib/engine/stepper.c lib/engine/stepper.h \
	lib/engine/subsystems.c lib/engine/subsystems.h
