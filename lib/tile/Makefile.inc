pkginclude_HEADERS += lib/include/lumina/tile_map.h

lib_libcore_la_SOURCES += \
	lib/tile/tile_api.c \
	lib/tile/tile_grid.c lib/tile/tile_grid.h \
	lib/tile/tile_maps.c lib/tile/tile_maps.h
