pkginclude_HEADERS += \
	lib/include/lumina/render.h \
	lib/include/lumina/resource.h \
	lib/include/lumina/window.h

lib_libcore_la_SOURCES += \
	lib/render/alpha_mipmaps.c lib/render/alpha_mipmaps.h \
	lib/render/batch_2d.c lib/render/batch_2d.h \
	lib/render/batch_3d.c lib/render/batch_3d.h \
	lib/render/built_in_shaders.c lib/render/built_in_shaders.h \
	lib/render/camera_picking.c lib/render/camera_picking.h \
	lib/render/corrections.c lib/render/corrections.h \
	lib/render/cull.c lib/render/cull.h \
	lib/render/custom_shaders.c lib/render/custom_shaders.h \
	lib/render/device.c lib/render/device.h \
	lib/render/disk_cache.c lib/render/disk_cache.h \
	lib/render/draw_list.c lib/render/draw_list.h \
	lib/render/extract.c lib/render/extract.h \
	lib/render/frame_packet.c lib/render/frame_packet.h \
	lib/render/frame_passes.c lib/render/frame_passes.h \
	lib/render/frame_plan.c lib/render/frame_plan.h \
	lib/render/glyph_atlas.c lib/render/glyph_atlas.h \
	lib/render/glyph_outline.c lib/render/glyph_outline.h \
	lib/render/gpu_driver.h \
	lib/render/gpu_resources.c lib/render/gpu_resources.h \
	lib/render/hud.c lib/render/hud.h \
	lib/render/lamps.c lib/render/lamps.h \
	lib/render/light_clusters.c lib/render/light_clusters.h \
	lib/render/mesh.c lib/render/mesh.h \
	lib/render/mesh_parts.c lib/render/mesh_parts.h \
	lib/render/mesh_upload.c lib/render/mesh_upload.h \
	lib/render/model_scene.c lib/render/model_scene.h \
	lib/render/navigation_lines.c \
	lib/render/particles.c lib/render/particles.h \
	lib/render/pass_list.c lib/render/pass_list.h \
	lib/render/pictures.c lib/render/pictures.h \
	lib/render/pipelines.c lib/render/pipelines.h \
	lib/render/plane_transform.h \
	lib/render/post_processing.c lib/render/post_processing.h \
	lib/render/previous_poses.c lib/render/previous_poses.h \
	lib/render/primitives.c \
	lib/render/projection.c lib/render/projection.h \
	lib/render/proxies.c lib/render/proxies.h \
	lib/render/proxy_block.c lib/render/proxy_block.h \
	lib/render/proxy_copy.c lib/render/proxy_copy.h \
	lib/render/render.c lib/render/render.h \
	lib/render/render_api.c \
	lib/render/render_jobs.c lib/render/render_jobs.h \
	lib/render/render_math.h \
	lib/render/render_queue.c lib/render/render_queue.h \
	lib/render/renderer.c lib/render/renderer.h \
	lib/render/resource_api.c \
	lib/render/scene_passes.c lib/render/scene_passes.h \
	lib/render/screenshots.c lib/render/screenshots.h \
	lib/render/settings_copy.c lib/render/settings_copy.h \
	lib/render/shader_data.h \
	lib/render/shader_driver.h \
	lib/render/shader_parameters.c lib/render/shader_parameters.h \
	lib/render/shader_source.c lib/render/shader_source.h \
	lib/render/skin_palette.c lib/render/skin_palette.h \
	lib/render/sky_map.c lib/render/sky_map.h \
	lib/render/sprite_draws.c lib/render/sprite_draws.h \
	lib/render/sprite_order.c lib/render/sprite_order.h \
	lib/render/still_octree.c lib/render/still_octree.h \
	lib/render/sun.c lib/render/sun.h \
	lib/render/text.c lib/render/text.h \
	lib/render/texture_upload.c lib/render/texture_upload.h \
	lib/render/tile_chunks.c lib/render/tile_chunks.h \
	lib/render/tile_extract.c lib/render/tile_extract.h \
	lib/render/tile_overviews.c lib/render/tile_overviews.h \
	lib/render/tileset.c lib/render/tileset.h \
	lib/render/tile_sprites.c lib/render/tile_sprites.h \
	lib/render/views.c lib/render/views.h \
	lib/render/window.c lib/render/window.h \
	lib/render/window_driver.h

SHADER_FILES = \
	lib/render/shaders/bloom_down.frag \
	lib/render/shaders/bloom_up.frag \
	lib/render/shaders/common.glsl \
	lib/render/shaders/depth.frag \
	lib/render/shaders/effect.frag \
	lib/render/shaders/embed.sh \
	lib/render/shaders/environment.glsl \
	lib/render/shaders/fullscreen.vert \
	lib/render/shaders/lighting.glsl \
	lib/render/shaders/lines_and_ui.vert \
	lib/render/shaders/material.glsl \
	lib/render/shaders/mesh.frag \
	lib/render/shaders/mesh.vert \
	lib/render/shaders/particle.vert \
	lib/render/shaders/resolve.frag \
	lib/render/shaders/shadow.frag \
	lib/render/shaders/shadows.glsl \
	lib/render/shaders/sky.frag \
	lib/render/shaders/sprite.frag \
	lib/render/shaders/sprite.vert \
	lib/render/shaders/sprite_outputs.glsl \
	lib/render/shaders/surface.glsl \
	lib/render/shaders/tone_map.frag \
	lib/render/shaders/tone_mapping.glsl
EXTRA_DIST += $(SHADER_FILES)
CLEANFILES += lib/render/shader_files.h

if WITH_VULKAN
SHADER_COMPILER = $(GLSLANG)
endif

# Automake would take a rule that spells the object out for one that replaces its own.
SHADER_OBJECT = lib/render/libcore_la-built_in_shaders.lo
$(SHADER_OBJECT): lib/render/shader_files.h
lib/render/shader_files.h: $(SHADER_FILES) config.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $(top_srcdir)/lib/render/shaders/embed.sh '$(SHADER_COMPILER)' >$@.new && \
		mv $@.new $@
