pkginclude_HEADERS += lib/include/lumina/engine.h

lib_libcore_la_SOURCES += \
	lib/module/coroutine.c lib/module/coroutine.h \
	lib/module/engine_calls.c \
	lib/module/frame_memory.c lib/module/frame_memory.h \
	lib/module/lifecycle.c lib/module/lifecycle.h \
	lib/module/loaded_builds.c lib/module/loaded_builds.h \
	lib/module/main_queue.c lib/module/main_queue.h \
	lib/module/module.c lib/module/module.h \
	lib/module/reload.c lib/module/reload.h \
	lib/module/remap_library.c lib/module/remap_library.h \
	lib/module/watch.c lib/module/watch.h
