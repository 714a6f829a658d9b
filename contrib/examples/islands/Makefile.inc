example_LTLIBRARIES += contrib/examples/islands.la
contrib_examples_islands_la_SOURCES = \
	contrib/examples/islands/bot.c contrib/examples/islands/camera.c contrib/examples/islands/guards.c \
	contrib/examples/islands/hero.c contrib/examples/islands/hud.c contrib/examples/islands/islands.c \
	contrib/examples/islands/islands.h contrib/examples/islands/keys.c contrib/examples/islands/level.c \
	contrib/examples/islands/menus.c contrib/examples/islands/rules.c contrib/examples/islands/saves.c \
	contrib/examples/islands/sounds.c contrib/examples/islands/things.c
contrib_examples_islands_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
contrib_examples_islands_la_CFLAGS = $(PRODUCT_CFLAGS)
contrib_examples_islands_la_LDFLAGS = $(EXAMPLE_LDFLAGS)
contrib_examples_islands_la_LIBADD = $(EXAMPLE_LIBADD)
