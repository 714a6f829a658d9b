pkginclude_HEADERS += lib/include/lumina/asset.h lib/include/lumina/media.h

lib_libcore_la_SOURCES += \
	lib/asset/asset_api.c \
	lib/asset/assets.c lib/asset/assets.h \
	lib/asset/case_folding.c lib/asset/case_folding.h \
	lib/asset/checkpoint.c lib/asset/checkpoint.h \
	lib/asset/codec.c lib/asset/codec.h \
	lib/asset/color_key.c lib/asset/color_key.h \
	lib/asset/custom_assets.c \
	lib/asset/decode.h \
	lib/asset/decode_image.c \
	lib/asset/decode_model.c \
	lib/asset/decode_sound.c \
	lib/asset/file_type.c \
	lib/asset/garbage_collection.c \
	lib/asset/load.c lib/asset/load.h \
	lib/asset/load_events.c \
	lib/asset/locate.c lib/asset/locate.h \
	lib/asset/map_codec.h \
	lib/asset/mesh_codec.h \
	lib/asset/name.c lib/asset/name.h \
	lib/asset/radiance.c \
	lib/asset/registry.c lib/asset/registry.h \
	lib/asset/reload.c lib/asset/reload.h \
	lib/asset/replay_check.c lib/asset/replay_check.h \
	lib/asset/saved_state.c \
	lib/asset/shader_text.c lib/asset/shader_text.h \
	lib/asset/subsystem.c \
	lib/asset/table.c \
	lib/asset/version.c lib/asset/version.h \
	lib/asset/watch.c lib/asset/watch.h
