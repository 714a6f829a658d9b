pkginclude_HEADERS += \
	lib/include/lumina/draw.h \
	lib/include/lumina/render.h \
	lib/include/lumina/resource.h \
	lib/include/lumina/window.h

lib_libcore_la_SOURCES += \
	lib/render/proxy_block.c lib/render/proxy_block.h \
	lib/render/camera.c lib/render/camera.h \
	lib/render/proxy_copy.c lib/render/proxy_copy.h \
	lib/render/cull.c lib/render/cull.h \
	lib/render/device.c lib/render/device.h \
	lib/render/render_queue.c lib/render/render_queue.h \
	lib/render/draw_list.c lib/render/draw_list.h \
	lib/render/draw_2d.c lib/render/draw_2d.h \
	lib/render/font_driver.h \
	lib/render/extract.c lib/render/extract.h \
	lib/render/geometry.h \
	lib/render/gpu_driver.h \
	lib/render/previous_poses.c lib/render/previous_poses.h \
	lib/render/gpu_resources.c lib/render/gpu_resources.h \
	lib/render/mesh.c lib/render/mesh.h \
	lib/render/draw_3d.c lib/render/draw_3d.h \
	lib/render/frame_packet.c lib/render/frame_packet.h \
	lib/render/renderer.c lib/render/renderer.h \
	lib/render/skin_palette.c lib/render/skin_palette.h \
	lib/render/window_driver.h \
	lib/render/proxies.c lib/render/proxies.h \
	lib/render/render.c lib/render/render.h \
	lib/render/resource.c \
	lib/render/primitives.c \
	lib/render/text.c lib/render/text.h \
	lib/render/view.c lib/render/view.h \
	lib/render/window.c lib/render/window.h
