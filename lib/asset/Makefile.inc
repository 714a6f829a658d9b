pkginclude_HEADERS += lib/include/lumina/media.h

lib_libcore_la_SOURCES += \
	lib/asset/decode.h

pkginclude_HEADERS += lib/include/lumina/asset.h

lib_libcore_la_SOURCES += \
	lib/asset/version.h
