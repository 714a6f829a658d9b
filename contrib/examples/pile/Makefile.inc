example_LTLIBRARIES += contrib/examples/pile.la
contrib_examples_pile_la_SOURCES = contrib/examples/pile/pile.c \
	contrib/examples/pile/props.c contrib/examples/pile/props.h
contrib_examples_pile_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
contrib_examples_pile_la_CFLAGS = $(PRODUCT_CFLAGS)
contrib_examples_pile_la_LDFLAGS = $(EXAMPLE_LDFLAGS)
contrib_examples_pile_la_LIBADD = $(EXAMPLE_LIBADD)
