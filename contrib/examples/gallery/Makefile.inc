example_LTLIBRARIES += contrib/examples/gallery.la
contrib_examples_gallery_la_SOURCES = \
	contrib/examples/gallery/cameras.c contrib/examples/gallery/exhibits.c contrib/examples/gallery/gallery.c \
	contrib/examples/gallery/gallery.h contrib/examples/gallery/pictures.c
contrib_examples_gallery_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
contrib_examples_gallery_la_CFLAGS = $(PRODUCT_CFLAGS)
contrib_examples_gallery_la_LDFLAGS = $(EXAMPLE_LDFLAGS)
contrib_examples_gallery_la_LIBADD = $(EXAMPLE_LIBADD)

# A module's assets lie beside it, which in a build folder is in .libs.
gallerydir = $(exampledir)
dist_gallery_DATA = \
	contrib/examples/gallery/dissolve.glsl contrib/examples/gallery/noise.glsl \
	contrib/examples/gallery/vignette.glsl contrib/examples/gallery/water.glsl
noinst_DATA = contrib/examples/gallery/copied
CLEANFILES += contrib/examples/gallery/copied contrib/examples/.libs/*.glsl
contrib/examples/gallery/copied: $(dist_gallery_DATA)
	$(AM_V_GEN)$(MKDIR_P) $(@D) contrib/examples/.libs && \
		cp -f $(top_srcdir)/contrib/examples/gallery/*.glsl contrib/examples/.libs && touch $@
