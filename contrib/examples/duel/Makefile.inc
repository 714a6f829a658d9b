example_LTLIBRARIES += contrib/examples/duel.la
contrib_examples_duel_la_SOURCES = contrib/examples/duel/duel.c
contrib_examples_duel_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
contrib_examples_duel_la_CFLAGS = $(PRODUCT_CFLAGS)
contrib_examples_duel_la_LDFLAGS = $(EXAMPLE_LDFLAGS)
contrib_examples_duel_la_LIBADD = $(EXAMPLE_LIBADD)
