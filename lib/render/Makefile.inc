pkginclude_HEADERS += \
	lib/include/lumina/draw.h \
	lib/include/lumina/render.h \
	lib/include/lumina/resource.h \
	lib/include/lumina/window.h

lib_libcore_la_SOURCES += \
	lib/render/block.c lib/render/block.h \
	lib/render/camera.c lib/render/camera.h \
	lib/render/copy.c lib/render/copy.h \
	lib/render/cull.c lib/render/cull.h \
	lib/render/device.c lib/render/device.h \
	lib/render/drain.c lib/render/drain.h \
	lib/render/easel.c lib/render/easel.h \
	lib/render/flat.c lib/render/flat.h \
	lib/render/font.h \
	lib/render/gather.c lib/render/gather.h \
	lib/render/geometry.h \
	lib/render/gpu.h \
	lib/render/history.c lib/render/history.h \
	lib/render/library.c lib/render/library.h \
	lib/render/mesh.c lib/render/mesh.h \
	lib/render/models.c lib/render/models.h \
	lib/render/packet.c lib/render/packet.h \
	lib/render/painter.c lib/render/painter.h \
	lib/render/palette.c lib/render/palette.h \
	lib/render/platform.h \
	lib/render/proxies.c lib/render/proxies.h \
	lib/render/render.c lib/render/render.h \
	lib/render/resource.c \
	lib/render/shapes.c \
	lib/render/text.c lib/render/text.h \
	lib/render/view.c lib/render/view.h \
	lib/render/window.c lib/render/window.h
