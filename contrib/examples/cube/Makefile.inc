example_LTLIBRARIES += contrib/examples/cube.la
contrib_examples_cube_la_SOURCES = contrib/examples/cube/cube.c
contrib_examples_cube_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
contrib_examples_cube_la_CFLAGS = $(PRODUCT_CFLAGS)
contrib_examples_cube_la_LDFLAGS = $(EXAMPLE_LDFLAGS)
contrib_examples_cube_la_LIBADD = $(EXAMPLE_LIBADD)
