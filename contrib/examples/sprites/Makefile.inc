example_LTLIBRARIES += contrib/examples/sprites.la
contrib_examples_sprites_la_SOURCES = contrib/examples/sprites/sprites.c
contrib_examples_sprites_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
contrib_examples_sprites_la_CFLAGS = $(PRODUCT_CFLAGS)
contrib_examples_sprites_la_LDFLAGS = $(EXAMPLE_LDFLAGS)
contrib_examples_sprites_la_LIBADD = $(EXAMPLE_LIBADD)
