pkginclude_HEADERS += lib/include/lumina/animation.h

lib_libcore_la_SOURCES += \
	lib/animation/animation.h \
	lib/animation/animator.c \
	lib/animation/attachment.c \
	lib/animation/flipbook.c \
	lib/animation/playhead.c lib/animation/playhead.h \
	lib/animation/pose.c lib/animation/pose.h \
	lib/animation/types.c
