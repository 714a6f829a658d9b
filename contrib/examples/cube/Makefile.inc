example_LTLIBRARIES += contrib/examples/cube.la
contrib_examples_cube_la_SOURCES = contrib/examples/cube/cube.c
contrib_examples_cube_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
contrib_examples_cube_la_CFLAGS = $(PRODUCT_CFLAGS)
contrib_examples_cube_la_LDFLAGS = $(EXAMPLE_LDFLAGS)
contrib_examples_cube_la_LIBADD = $(EXAMPLE_LIBADD)

# A module's assets lie beside it, which in a build folder is in .libs.
noinst_PROGRAMS = contrib/examples/cube/make-crate
contrib_examples_cube_make_crate_SOURCES = contrib/examples/cube/make-crate.c
contrib_examples_cube_make_crate_CFLAGS = $(PRODUCT_CFLAGS)
contrib_examples_cube_make_crate_LDADD = -lm
if !CROSS_COMPILING
example_DATA = contrib/examples/.libs/crate.glb
CLEANFILES += contrib/examples/.libs/crate.glb
contrib/examples/.libs/crate.glb: contrib/examples/cube/make-crate$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && contrib/examples/cube/make-crate >$@.new && mv $@.new $@
endif
