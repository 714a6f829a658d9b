pkginclude_HEADERS += lib/include/lumina/trace.h

lib_libcore_la_SOURCES += \
	lib/trace/frame.c \
	lib/trace/hooks.h \
	lib/trace/job.c \
	lib/trace/json.c lib/trace/json.h \
	lib/trace/profile.c lib/trace/profile.h \
	lib/trace/prune.c lib/trace/prune.h \
	lib/trace/read.c lib/trace/read.h \
	lib/trace/ring.c lib/trace/ring.h \
	lib/trace/save.c lib/trace/save.h \
	lib/trace/stream.c \
	lib/trace/task.c lib/trace/task.h
