pkginclude_HEADERS += lib/include/lumina/scene.h

lib_libcore_la_SOURCES += \
	lib/scene/affine.h \
	lib/scene/defaults.c lib/scene/defaults.h \
	lib/scene/model_parts.c lib/scene/model_parts.h \
	lib/scene/node_filter.c lib/scene/node_filter.h \
	lib/scene/node_id.h \
	lib/scene/node_transforms.c lib/scene/node_transforms.h \
	lib/scene/part_builder.c lib/scene/part_builder.h \
	lib/scene/rest_pose.c lib/scene/rest_pose.h \
	lib/scene/types.c lib/scene/types.h
