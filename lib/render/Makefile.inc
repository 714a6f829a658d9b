pkginclude_HEADERS += \
	lib/include/lumina/draw.h \
	lib/include/lumina/render.h \
	lib/include/lumina/resource.h \
	lib/include/lumina/window.h

lib_libcore_la_SOURCES += \
	lib/render/batch_2d.c lib/render/batch_2d.h \
	lib/render/batch_3d.c lib/render/batch_3d.h \
	lib/render/camera_picking.c lib/render/camera_picking.h \
	lib/render/corrections.c lib/render/corrections.h \
	lib/render/cull.c lib/render/cull.h \
	lib/render/device.c lib/render/device.h \
	lib/render/draw_list.c lib/render/draw_list.h \
	lib/render/extract.c lib/render/extract.h \
	lib/render/font_driver.h \
	lib/render/frame_packet.c lib/render/frame_packet.h \
	lib/render/gpu_driver.h \
	lib/render/gpu_resources.c lib/render/gpu_resources.h \
	lib/render/mesh.c lib/render/mesh.h \
	lib/render/navigation_lines.c \
	lib/render/previous_poses.c lib/render/previous_poses.h \
	lib/render/primitives.c \
	lib/render/proxies.c lib/render/proxies.h \
	lib/render/proxy_block.c lib/render/proxy_block.h \
	lib/render/proxy_copy.c lib/render/proxy_copy.h \
	lib/render/render.c lib/render/render.h \
	lib/render/render_math.h \
	lib/render/render_queue.c lib/render/render_queue.h \
	lib/render/renderer.c lib/render/renderer.h \
	lib/render/resource_api.c \
	lib/render/skin_palette.c lib/render/skin_palette.h \
	lib/render/text.c lib/render/text.h \
	lib/render/view_uniforms.c lib/render/view_uniforms.h \
	lib/render/window.c lib/render/window.h \
	lib/render/window_driver.h
