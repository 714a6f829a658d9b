pkginclude_HEADERS += lib/include/lumina/level.h

lib_libcore_la_SOURCES += \
	lib/level/draft.c lib/level/draft.h \
	lib/level/level.c lib/level/level.h \
	lib/level/map_colliders.c \
	lib/level/map_components.c lib/level/map_contents.h \
	lib/level/moved_nodes.c \
	lib/level/node_components.c \
	lib/level/node_references.c \
	lib/level/properties.c lib/level/properties.h \
	lib/level/records.c lib/level/records.h \
	lib/level/spawn.c lib/level/spawn.h
