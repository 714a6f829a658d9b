pkginclude_HEADERS += \
	lib/include/lumina/perception.h \
	lib/include/lumina/space.h

lib_libcore_la_SOURCES += \
	lib/spatial/build.c \
	lib/spatial/lanes.h \
	lib/spatial/octree.h \
	lib/spatial/perception.c lib/spatial/perception.h \
	lib/spatial/pose.h \
	lib/spatial/search.c lib/spatial/search.h \
	lib/spatial/space.c \
	lib/spatial/survey.c
