pkginclude_HEADERS += lib/include/lumina/engine.h

lib_libcore_la_SOURCES += \
	lib/engine/assets.c \
	lib/engine/black_box.c lib/engine/black_box.h \
	lib/engine/build.c lib/engine/build.h \
	lib/engine/commands.c lib/engine/commands.h \
	lib/engine/config.c lib/engine/config.h \
	lib/engine/coroutine.c lib/engine/coroutine.h \
	lib/engine/detach.c lib/engine/detach.h \
	lib/engine/determinism.c lib/engine/determinism.h \
	lib/engine/diagnostics.c lib/engine/diagnostics.h \
	lib/engine/engine.c lib/engine/engine.h \
	lib/engine/frame.c \
	lib/engine/game.c lib/engine/game.h \
	lib/engine/inspect.c \
	lib/engine/recorder.c lib/engine/recorder.h \
	lib/engine/main_queue.c lib/engine/main_queue.h \
	lib/engine/module.c lib/engine/module.h \
	lib/engine/notify.c lib/engine/notify.h \
	lib/engine/options.c lib/engine/options.h \
	lib/engine/outputs.c \
	lib/engine/pacer.c lib/engine/pacer.h \
	lib/engine/parts.c \
	lib/engine/reload.c lib/engine/reload.h \
	lib/engine/replay.c lib/engine/replay.h \
	lib/engine/resume.c lib/engine/resume.h \
	lib/engine/run.c \
	lib/engine/saves.c lib/engine/saves.h \
	lib/engine/service.c lib/engine/service.h \
	lib/engine/signals.c lib/engine/signals.h \
	lib/engine/starter.c lib/engine/starter.h \
	lib/engine/replay_file.c lib/engine/replay_file.h \
	lib/engine/tick.c \
	lib/engine/metrics.c lib/engine/metrics.h \
	lib/engine/watch.c lib/engine/watch.h
