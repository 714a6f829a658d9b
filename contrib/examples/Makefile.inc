# Each example is a module, built as a user's would be: against the public headers alone.
exampledir = $(pkglibdir)/examples
example_LTLIBRARIES =
patterndir = $(pkgdatadir)/examples
dist_pattern_DATA =
EXAMPLE_LDFLAGS = -module -avoid-version
EXAMPLE_LIBADD = lib/liblumina.la -lm

include contrib/examples/arena/Makefile.inc
include contrib/examples/art/Makefile.inc
include contrib/examples/cube/Makefile.inc
include contrib/examples/faults/Makefile.inc
include contrib/examples/flock/Makefile.inc
include contrib/examples/islands/Makefile.inc
include contrib/examples/life/Makefile.inc
include contrib/examples/pile/Makefile.inc
include contrib/examples/sprites/Makefile.inc
include contrib/examples/view/Makefile.inc

# libtool links a module again as it installs it, against the installed library, so that must be there first.
install_examples = install-exampleLTLIBRARIES
$(install_examples): install-libLTLIBRARIES
