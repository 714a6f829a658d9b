pkginclude_HEADERS += lib/include/lumina/navigation.h lib/include/lumina/tile_path.h

lib_libcore_la_SOURCES += \
	lib/navigation/agent.c lib/navigation/agent.h \
	lib/navigation/avoidance.c \
	lib/navigation/crowd.c lib/navigation/crowd.h \
	lib/navigation/grid_search.c \
	lib/navigation/navigation.c lib/navigation/navigation.h \
	lib/navigation/navigation_driver.h \
	lib/navigation/navigation_state.h \
	lib/navigation/navmesh.c lib/navigation/navmesh.h \
	lib/navigation/path_following.c \
	lib/navigation/pathfinder.c lib/navigation/pathfinder.h \
	lib/navigation/query_api.c \
	lib/navigation/tile_cache.c lib/navigation/tile_cache.h \
	lib/navigation/tile_geometry.c lib/navigation/tile_geometry.h \
	lib/navigation/types.c
