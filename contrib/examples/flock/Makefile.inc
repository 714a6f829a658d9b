example_LTLIBRARIES += contrib/examples/flock.la
contrib_examples_flock_la_SOURCES = contrib/examples/flock/flock.c
contrib_examples_flock_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
contrib_examples_flock_la_CFLAGS = $(PRODUCT_CFLAGS)
contrib_examples_flock_la_LDFLAGS = $(EXAMPLE_LDFLAGS)
contrib_examples_flock_la_LIBADD = $(EXAMPLE_LIBADD)
