example_LTLIBRARIES += contrib/examples/life.la
contrib_examples_life_la_SOURCES = \
	contrib/examples/life/life.c \
	contrib/examples/life/rle.c contrib/examples/life/rle.h
contrib_examples_life_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
contrib_examples_life_la_CFLAGS = $(PRODUCT_CFLAGS)
contrib_examples_life_la_LDFLAGS = $(EXAMPLE_LDFLAGS)
contrib_examples_life_la_LIBADD = $(EXAMPLE_LIBADD)
dist_pattern_DATA += contrib/examples/life/acorn.rle contrib/examples/life/r-pentomino.rle
