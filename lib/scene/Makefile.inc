pkginclude_HEADERS += lib/include/lumina/scene.h

lib_libcore_la_SOURCES += \
	lib/scene/affine.h \
	lib/scene/defaults.c lib/scene/defaults.h \
	lib/scene/nodes.c lib/scene/nodes.h \
	lib/scene/types.c lib/scene/types.h
