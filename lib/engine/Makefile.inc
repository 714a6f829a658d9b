pkginclude_HEADERS += \
	lib/include/lumina/engine.h

lib_libcore_la_SOURCES += \
	lib/engine/assets.c \
	lib/engine/coroutine.c lib/engine/coroutine.h \
	lib/engine/diagnostics.c lib/engine/diagnostics.h \
	lib/engine/engine.c lib/engine/engine.h \
	lib/engine/frame.c \
	lib/engine/game.c lib/engine/game.h \
	lib/engine/main_queue.c lib/engine/main_queue.h \
	lib/engine/module.c lib/engine/module.h \
	lib/engine/options.c lib/engine/options.h \
	lib/engine/outputs.c \
	lib/engine/pacer.c lib/engine/pacer.h \
	lib/engine/run.c
