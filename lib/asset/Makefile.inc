pkginclude_HEADERS += lib/include/lumina/asset.h lib/include/lumina/media.h

lib_libcore_la_SOURCES += \
	lib/asset/access.c \
	lib/asset/appendix.c \
	lib/asset/assets.c lib/asset/assets.h \
	lib/asset/codec.c lib/asset/codec.h \
	lib/asset/collect.c \
	lib/asset/declare.c \
	lib/asset/decode.h \
	lib/asset/identify.c \
	lib/asset/image.c \
	lib/asset/listing.c lib/asset/listing.h \
	lib/asset/load.c \
	lib/asset/locate.c lib/asset/locate.h \
	lib/asset/model.c \
	lib/asset/name.c lib/asset/name.h \
	lib/asset/news.c \
	lib/asset/recording.c lib/asset/recording.h \
	lib/asset/redeclare.c lib/asset/redeclare.h \
	lib/asset/registry.c lib/asset/registry.h \
	lib/asset/sound.c \
	lib/asset/table.c \
	lib/asset/version.c lib/asset/version.h \
	lib/asset/watch.c lib/asset/watch.h
