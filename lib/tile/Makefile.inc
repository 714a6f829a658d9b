pkginclude_HEADERS += lib/include/lumina/tile_map.h

lib_libcore_la_SOURCES += \
	lib/tile/solid_tiles.c lib/tile/solid_tiles.h \
	lib/tile/tile_api.c \
	lib/tile/tile_create.c \
	lib/tile/tile_grid.c lib/tile/tile_grid.h \
	lib/tile/tile_maps.c lib/tile/tile_maps.h \
	lib/tile/tile_view.c lib/tile/tile_view.h
