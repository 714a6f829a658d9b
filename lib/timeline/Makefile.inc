lib_libcore_la_SOURCES += \
	lib/timeline/condition.c lib/timeline/condition.h \
	lib/timeline/field_history.c lib/timeline/field_history.h \
	lib/timeline/field_path.c lib/timeline/field_path.h \
	lib/timeline/input_log.c lib/timeline/input_log.h \
	lib/timeline/keyframes.c lib/timeline/keyframes.h \
	lib/timeline/nan_watch.c lib/timeline/nan_watch.h \
	lib/timeline/playback.c lib/timeline/playback.h \
	lib/timeline/replay_query.c lib/timeline/replay_query.h \
	lib/timeline/timeline.c lib/timeline/timeline.h \
	lib/timeline/watchpoint.c lib/timeline/watchpoint.h
