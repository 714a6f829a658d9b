pkginclude_HEADERS += lib/include/lumina/trace.h

lib_libcore_la_SOURCES += \
	lib/trace/background_task.c lib/trace/background_task.h \
	lib/trace/chrome_json.c lib/trace/chrome_json.h \
	lib/trace/frame_marks.c \
	lib/trace/hooks.h \
	lib/trace/job_zones.c \
	lib/trace/profile.c lib/trace/profile.h \
	lib/trace/retention.c lib/trace/retention.h \
	lib/trace/ring.c lib/trace/ring.h \
	lib/trace/ring_reader.c lib/trace/ring_reader.h \
	lib/trace/save.c lib/trace/save.h \
	lib/trace/stream.c
