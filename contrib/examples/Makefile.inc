# Each example is a module, built as a user's would be: against the public headers alone.
exampledir = $(pkglibdir)/examples
example_LTLIBRARIES =
patterndir = $(pkgdatadir)/examples
dist_pattern_DATA =

# The library goes past libtool, which would give a module an rpath into the build and so link it again, in place, at
# each install. A module needs none, since its host has loaded the library.
EXAMPLE_LDFLAGS = -module -avoid-version -Wl,lib/.libs/liblumina.so
EXAMPLE_LIBADD = -lm

include contrib/examples/arena/Makefile.inc
include contrib/examples/art/Makefile.inc
include contrib/examples/colony/Makefile.inc
include contrib/examples/cube/Makefile.inc
include contrib/examples/duel/Makefile.inc
include contrib/examples/faults/Makefile.inc
include contrib/examples/flock/Makefile.inc
include contrib/examples/gallery/Makefile.inc
include contrib/examples/islands/Makefile.inc
include contrib/examples/life/Makefile.inc
include contrib/examples/pile/Makefile.inc
include contrib/examples/sprites/Makefile.inc
include contrib/examples/view/Makefile.inc

$(example_LTLIBRARIES): lib/liblumina.la
