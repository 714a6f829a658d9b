example_LTLIBRARIES += contrib/examples/view.la
contrib_examples_view_la_SOURCES = contrib/examples/view/view.c
contrib_examples_view_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
contrib_examples_view_la_CFLAGS = $(PRODUCT_CFLAGS)
contrib_examples_view_la_LDFLAGS = $(EXAMPLE_LDFLAGS)
contrib_examples_view_la_LIBADD = $(EXAMPLE_LIBADD)
