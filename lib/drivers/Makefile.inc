# Each driver is a module that links its own libraries, and never liblumina: see base/driver.h.
driverdir = $(pkglibdir)/drivers
driver_LTLIBRARIES =
DRIVER_LDFLAGS = -module -avoid-version -shared
EXTRA_DIST += lib/drivers/bytes.h

# For a linter, which takes all drivers at once.
DRIVER_CPPFLAGS = $(PNG_CFLAGS) $(JPEG_CFLAGS) $(SNDFILE_CFLAGS) $(MODEL_CFLAGS) $(TILED_CFLAGS) \
	$(PIPEWIRE_CFLAGS:-I%=-isystem%) \
	$(GLFW_CFLAGS) $(PANGO_CFLAGS:-I%=-isystem%) $(IMGUI_CFLAGS:-I%=-isystem%) $(VULKAN_CFLAGS) \
	$(RECAST_CFLAGS:-I%=-isystem%) \
	$(BULLET_CFLAGS:-I%=-isystem%) $(QUIC_CFLAGS) $(DRACO_CFLAGS:-I%=-isystem%) $(WEBP_CFLAGS)

if WITH_PNG
driver_LTLIBRARIES += lib/drivers/png.la
lib_drivers_png_la_SOURCES = lib/drivers/png.c
lib_drivers_png_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(PNG_CFLAGS)
lib_drivers_png_la_CFLAGS = $(PRODUCT_CFLAGS)
lib_drivers_png_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_png_la_LIBADD = $(PNG_LIBS)
endif

if WITH_JPEG
driver_LTLIBRARIES += lib/drivers/jpeg.la
lib_drivers_jpeg_la_SOURCES = lib/drivers/jpeg.c
lib_drivers_jpeg_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(JPEG_CFLAGS)
lib_drivers_jpeg_la_CFLAGS = $(PRODUCT_CFLAGS)
lib_drivers_jpeg_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_jpeg_la_LIBADD = $(JPEG_LIBS)
endif

if WITH_SNDFILE
driver_LTLIBRARIES += lib/drivers/sndfile.la
lib_drivers_sndfile_la_SOURCES = \
	lib/drivers/sndfile/buffered_input.c lib/drivers/sndfile/buffered_input.h \
	lib/drivers/sndfile/probe.c lib/drivers/sndfile/probe.h \
	lib/drivers/sndfile/sndfile.c
lib_drivers_sndfile_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(SNDFILE_CFLAGS)
lib_drivers_sndfile_la_CFLAGS = $(PRODUCT_CFLAGS)
lib_drivers_sndfile_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_sndfile_la_LIBADD = $(SNDFILE_LIBS) -lm
endif

if WITH_MODEL
driver_LTLIBRARIES += lib/drivers/model.la
lib_drivers_model_la_SOURCES = \
	lib/drivers/model/decoder.c lib/drivers/model/decoder.h \
	lib/drivers/model/geometry.c lib/drivers/model/geometry.h \
	lib/drivers/model/gltf.c lib/drivers/model/gltf.h \
	lib/drivers/model/gltf_accessors.c \
	lib/drivers/model/gltf_animations.c \
	lib/drivers/model/gltf_buffers.c \
	lib/drivers/model/gltf_container.c \
	lib/drivers/model/gltf_details.c \
	lib/drivers/model/gltf_hierarchy.c \
	lib/drivers/model/gltf_json.h \
	lib/drivers/model/gltf_limits.c \
	lib/drivers/model/gltf_lookup.c \
	lib/drivers/model/gltf_materials.c \
	lib/drivers/model/gltf_meshes.c \
	lib/drivers/model/gltf_morph.c \
	lib/drivers/model/gltf_primitive.c \
	lib/drivers/model/gltf_scene.c \
	lib/drivers/model/gltf_skins.c \
	lib/drivers/model/json_parser.c lib/drivers/model/json_parser.h \
	lib/drivers/model/measure.c \
	lib/drivers/model/model.c \
	lib/drivers/model/name_table.h \
	lib/drivers/model/obj.c lib/drivers/model/obj.h \
	lib/drivers/model/obj_materials.c \
	lib/drivers/model/obj_mesh.c \
	lib/drivers/model/obj_mtl.c \
	lib/drivers/model/obj_text.c lib/drivers/model/obj_text.h \
	lib/drivers/model/triangulate.c lib/drivers/model/triangulate.h \
	lib/drivers/model/weld.c lib/drivers/model/weld.h \
	lib/scene/node_transforms.c lib/scene/rest_pose.c
lib_drivers_model_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(MODEL_CFLAGS)
lib_drivers_model_la_CFLAGS = $(PRODUCT_CFLAGS)
lib_drivers_model_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_model_la_LIBADD = $(MODEL_LIBS) -lm
endif

if WITH_TILED
driver_LTLIBRARIES += lib/drivers/tiled.la
lib_drivers_tiled_la_SOURCES = \
	lib/drivers/tiled/document.c lib/drivers/tiled/document.h \
	lib/drivers/tiled/draw_order.c \
	lib/drivers/tiled/input.c \
	lib/drivers/tiled/layers.c \
	lib/drivers/tiled/layout.c \
	lib/drivers/tiled/nodes.c \
	lib/drivers/tiled/objects.c \
	lib/drivers/tiled/properties.c \
	lib/drivers/tiled/reader.h \
	lib/drivers/tiled/tile_data.c \
	lib/drivers/tiled/tile_sets.c \
	lib/drivers/tiled/tiled.c \
	lib/drivers/tiled/values.c \
	lib/drivers/tiled/xml.c \
	lib/drivers/model/decoder.c lib/drivers/model/json_parser.c
lib_drivers_tiled_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(TILED_CFLAGS)
lib_drivers_tiled_la_CFLAGS = $(PRODUCT_CFLAGS)
lib_drivers_tiled_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_tiled_la_LIBADD = $(TILED_LIBS) -lm
endif

if WITH_DRACO
driver_LTLIBRARIES += lib/drivers/draco.la
lib_drivers_draco_la_SOURCES = lib/drivers/draco.cpp
lib_drivers_draco_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(DRACO_CFLAGS:-I%=-isystem%)
lib_drivers_draco_la_CXXFLAGS = $(PRODUCT_CXXFLAGS)
lib_drivers_draco_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_draco_la_LIBADD = $(DRACO_LIBS)
endif

if WITH_MESHOPT
driver_LTLIBRARIES += lib/drivers/meshopt.la
lib_drivers_meshopt_la_SOURCES = lib/drivers/meshopt.c
lib_drivers_meshopt_la_CPPFLAGS = $(PRIVATE_CPPFLAGS)
lib_drivers_meshopt_la_CFLAGS = $(PRODUCT_CFLAGS)
lib_drivers_meshopt_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_meshopt_la_LIBADD = $(MESHOPT_LIBS)
endif

if WITH_WEBP
driver_LTLIBRARIES += lib/drivers/webp.la
lib_drivers_webp_la_SOURCES = lib/drivers/webp.c
lib_drivers_webp_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(WEBP_CFLAGS)
lib_drivers_webp_la_CFLAGS = $(PRODUCT_CFLAGS)
lib_drivers_webp_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_webp_la_LIBADD = $(WEBP_LIBS)
endif

# PipeWire's headers are full of inline code that our warnings would object to.
if WITH_PIPEWIRE
driver_LTLIBRARIES += lib/drivers/pipewire.la
lib_drivers_pipewire_la_SOURCES = lib/drivers/pipewire.c
lib_drivers_pipewire_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(PIPEWIRE_CFLAGS:-I%=-isystem%)
lib_drivers_pipewire_la_CFLAGS = $(PRODUCT_CFLAGS)
lib_drivers_pipewire_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_pipewire_la_LIBADD = $(PIPEWIRE_LIBS)
endif

if WITH_GLFW
driver_LTLIBRARIES += lib/drivers/glfw.la
lib_drivers_glfw_la_SOURCES = lib/drivers/glfw.c
lib_drivers_glfw_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(GLFW_CFLAGS)
lib_drivers_glfw_la_CFLAGS = $(PRODUCT_CFLAGS)
lib_drivers_glfw_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_glfw_la_LIBADD = $(GLFW_LIBS) -lm
endif

if WITH_PANGO
driver_LTLIBRARIES += lib/drivers/pango.la
lib_drivers_pango_la_SOURCES = lib/drivers/pango.c
lib_drivers_pango_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(PANGO_CFLAGS:-I%=-isystem%)
lib_drivers_pango_la_CFLAGS = $(PRODUCT_CFLAGS)
lib_drivers_pango_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_pango_la_LIBADD = $(PANGO_LIBS) -lm
endif

# ImGui comes as an archive, whose symbols a game with its own copy must not meet.
if WITH_IMGUI
driver_LTLIBRARIES += lib/drivers/imgui.la
lib_drivers_imgui_la_SOURCES = lib/drivers/imgui.cpp
lib_drivers_imgui_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(IMGUI_CFLAGS:-I%=-isystem%)
lib_drivers_imgui_la_CXXFLAGS = $(PRODUCT_CXXFLAGS)
lib_drivers_imgui_la_LDFLAGS = $(DRIVER_LDFLAGS) -Wl,--exclude-libs,libimgui.a
lib_drivers_imgui_la_LIBADD = $(IMGUI_LIBS)
endif

if WITH_BULLET
driver_LTLIBRARIES += lib/drivers/bullet.la
lib_drivers_bullet_la_SOURCES = lib/drivers/bullet.cpp
lib_drivers_bullet_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(BULLET_CFLAGS:-I%=-isystem%)
lib_drivers_bullet_la_CXXFLAGS = $(PRODUCT_CXXFLAGS)
lib_drivers_bullet_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_bullet_la_LIBADD = $(BULLET_LIBS)
endif

if WITH_RECAST
driver_LTLIBRARIES += lib/drivers/recast.la
lib_drivers_recast_la_SOURCES = \
	lib/drivers/recast/build_tile.cpp \
	lib/drivers/recast/graph.cpp \
	lib/drivers/recast/recast.h \
	lib/drivers/recast/search.cpp
lib_drivers_recast_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(RECAST_CFLAGS:-I%=-isystem%)
lib_drivers_recast_la_CXXFLAGS = $(PRODUCT_CXXFLAGS)
lib_drivers_recast_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_recast_la_LIBADD = $(RECAST_LIBS)
endif

if WITH_QUIC
driver_LTLIBRARIES += lib/drivers/quic.la
lib_drivers_quic_la_SOURCES = \
	lib/drivers/quic/address.c lib/drivers/quic/address.h \
	lib/drivers/quic/compat.h \
	lib/drivers/quic/connection.c lib/drivers/quic/connection.h \
	lib/drivers/quic/credentials.c lib/drivers/quic/credentials.h \
	lib/drivers/quic/endpoint.c lib/drivers/quic/endpoint.h \
	lib/drivers/quic/host.c lib/drivers/quic/host.h \
	lib/drivers/quic/link_simulator.c lib/drivers/quic/link_simulator.h \
	lib/drivers/quic/listener.c lib/drivers/quic/listener.h \
	lib/drivers/quic/packet.h \
	lib/drivers/quic/quic.c \
	lib/drivers/quic/routes.c lib/drivers/quic/routes.h \
	lib/drivers/quic/send_queue.c lib/drivers/quic/send_queue.h \
	lib/drivers/quic/sender.c lib/drivers/quic/sender.h \
	lib/drivers/quic/session.c lib/drivers/quic/session.h \
	lib/drivers/quic/socket.c lib/drivers/quic/socket.h \
	lib/drivers/quic/tls.c lib/drivers/quic/tls.h
lib_drivers_quic_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(QUIC_CFLAGS)
lib_drivers_quic_la_CFLAGS = $(PRODUCT_CFLAGS)
lib_drivers_quic_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_quic_la_LIBADD = $(QUIC_LIBS)
endif

# glslang comes as archives too.
if WITH_GLSLANG
driver_LTLIBRARIES += lib/drivers/glslang.la
lib_drivers_glslang_la_SOURCES = lib/drivers/glslang.cpp
lib_drivers_glslang_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(GLSLANG_CFLAGS:-I%=-isystem%)
lib_drivers_glslang_la_CXXFLAGS = $(PRODUCT_CXXFLAGS)
lib_drivers_glslang_la_LDFLAGS = $(DRIVER_LDFLAGS) -Wl,--exclude-libs,ALL -Wl,--gc-sections
lib_drivers_glslang_la_LIBADD = -lglslang-default-resource-limits $(GLSLANG_LIBS)
endif

if WITH_VULKAN
driver_LTLIBRARIES += lib/drivers/vulkan.la
lib_drivers_vulkan_la_SOURCES = \
	lib/drivers/vulkan/barrier.c \
	lib/drivers/vulkan/bindings.c \
	lib/drivers/vulkan/device.h \
	lib/drivers/vulkan/display.c \
	lib/drivers/vulkan/errors.c \
	lib/drivers/vulkan/formats.c \
	lib/drivers/vulkan/frame_resources.c \
	lib/drivers/vulkan/instance.c \
	lib/drivers/vulkan/memory.c \
	lib/drivers/vulkan/passes.c \
	lib/drivers/vulkan/pipelines.c \
	lib/drivers/vulkan/resource.c \
	lib/drivers/vulkan/swapchain.c \
	lib/drivers/vulkan/transfer.c \
	lib/drivers/vulkan/vulkan.c
lib_drivers_vulkan_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(VULKAN_CFLAGS)
lib_drivers_vulkan_la_CFLAGS = $(PRODUCT_CFLAGS)
lib_drivers_vulkan_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_vulkan_la_LIBADD = $(VULKAN_LIBS)
endif
