# Each driver is a module that links its own libraries, and never liblumina: see base/driver.h.
driverdir = $(pkglibdir)/drivers
driver_LTLIBRARIES =
DRIVER_LDFLAGS = -module -avoid-version -shared
EXTRA_DIST += lib/drivers/bytes.h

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
	lib/drivers/sndfile/input.c lib/drivers/sndfile/input.h \
	lib/drivers/sndfile/sndfile.c \
	lib/drivers/sndfile/survey.c lib/drivers/sndfile/survey.h
lib_drivers_sndfile_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(SNDFILE_CFLAGS)
lib_drivers_sndfile_la_CFLAGS = $(PRODUCT_CFLAGS)
lib_drivers_sndfile_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_sndfile_la_LIBADD = $(SNDFILE_LIBS) -lm
endif

if WITH_ASSIMP
driver_LTLIBRARIES += lib/drivers/assimp.la
lib_drivers_assimp_la_SOURCES = \
	lib/drivers/assimp/animation.c \
	lib/drivers/assimp/assimp.c lib/drivers/assimp/work.h \
	lib/drivers/assimp/gltf.c \
	lib/drivers/assimp/import.cpp lib/drivers/assimp/import.h \
	lib/drivers/assimp/limits.c \
	lib/drivers/assimp/material.c \
	lib/drivers/assimp/mesh.c \
	lib/drivers/assimp/node.c \
	lib/drivers/assimp/obj.c
lib_drivers_assimp_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(ASSIMP_CFLAGS)
lib_drivers_assimp_la_CFLAGS = $(PRODUCT_CFLAGS)
lib_drivers_assimp_la_CXXFLAGS = $(PRODUCT_CXXFLAGS)
lib_drivers_assimp_la_LDFLAGS = $(DRIVER_LDFLAGS)
lib_drivers_assimp_la_LIBADD = $(ASSIMP_LIBS) -lm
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
