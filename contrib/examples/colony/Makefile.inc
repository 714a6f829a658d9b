example_LTLIBRARIES += contrib/examples/colony.la
contrib_examples_colony_la_SOURCES = contrib/examples/colony/colony.c
contrib_examples_colony_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
contrib_examples_colony_la_CFLAGS = $(PRODUCT_CFLAGS)
contrib_examples_colony_la_LDFLAGS = $(EXAMPLE_LDFLAGS)
contrib_examples_colony_la_LIBADD = $(EXAMPLE_LIBADD)
