example_LTLIBRARIES += contrib/examples/faults.la
contrib_examples_faults_la_SOURCES = contrib/examples/faults/faults.c \
	contrib/examples/faults/corruption.c contrib/examples/faults/corruption.h
contrib_examples_faults_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
contrib_examples_faults_la_CFLAGS = $(PRODUCT_CFLAGS) -g
contrib_examples_faults_la_LDFLAGS = $(EXAMPLE_LDFLAGS)
contrib_examples_faults_la_LIBADD = $(EXAMPLE_LIBADD)
