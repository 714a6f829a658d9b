ACLOCAL_AMFLAGS = -I contrib/m4

# Users of the public API see lib/include alone; the library and its tests see lib/ too.
PUBLIC_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/lib/include
PRIVATE_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(top_srcdir)/lib $(URING_CFLAGS) $(UNWIND_CFLAGS) $(DW_CFLAGS) \
	$(INIH_CFLAGS) $(SLEEF_CFLAGS)
PRODUCT_CFLAGS = -std=gnu11 -pthread -fvisibility=hidden -fasynchronous-unwind-tables $(REQUIRED_FLAGS) \
	-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 $(WERROR)
PRODUCT_CXXFLAGS = -std=gnu++17 -pthread -fvisibility=hidden -fvisibility-inlines-hidden $(REQUIRED_FLAGS) \
	-Wall -Wextra -Wconversion $(WERROR)

bin_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
noinst_LTLIBRARIES =
EXTRA_PROGRAMS =
EXTRA_DIST = .ci .clang-format .clang-tidy .shellcheckrc NEWS README.md contrib/islands.jpg \
	contrib/quickstart
CLEANFILES =
TESTS =

include lib/Makefile.inc
include bin/Makefile.inc
include contrib/examples/Makefile.inc
include man/Makefile.inc
include tests/Makefile.inc
include contrib/bench/Makefile.inc
