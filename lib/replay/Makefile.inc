lib_libcore_la_SOURCES += \
	lib/replay/black_box.c lib/replay/black_box.h \
	lib/replay/determinism.c lib/replay/determinism.h \
	lib/replay/diff.c lib/replay/diff.h \
	lib/replay/recorder.c lib/replay/recorder.h \
	lib/replay/replay.c lib/replay/replay.h \
	lib/replay/replay_file.c lib/replay/replay_file.h \
	lib/replay/rollback_check.c lib/replay/rollback_check.h \
	lib/replay/sketch.c lib/replay/sketch.h
