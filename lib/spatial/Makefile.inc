pkginclude_HEADERS += \
	lib/include/lumina/perception.h \
	lib/include/lumina/space.h

lib_libcore_la_SOURCES += \
	lib/spatial/octree.h \
	lib/spatial/octree_build.c \
	lib/spatial/octree_search.c lib/spatial/octree_search.h \
	lib/spatial/perception.c lib/spatial/perception.h \
	lib/spatial/simd.h \
	lib/spatial/space_api.c lib/spatial/space_api.h \
	lib/spatial/world_index.c \
	lib/spatial/world_pose.h
