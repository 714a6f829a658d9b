example_LTLIBRARIES += contrib/examples/arena.la
contrib_examples_arena_la_SOURCES = contrib/examples/arena/arena.c \
	contrib/examples/arena/art.c contrib/examples/arena/art.h \
	contrib/examples/arena/bot.c contrib/examples/arena/camera.c \
	contrib/examples/arena/client.h contrib/examples/arena/combat.c \
	contrib/examples/arena/commands.c contrib/examples/arena/commands.h \
	contrib/examples/arena/controls.c contrib/examples/arena/hud.c \
	contrib/examples/arena/looks.c contrib/examples/arena/network.c \
	contrib/examples/arena/plane.h \
	contrib/examples/arena/referee.c contrib/examples/arena/scenery.c \
	contrib/examples/arena/server.h contrib/examples/arena/ships.c \
	contrib/examples/arena/sound.c contrib/examples/arena/sparks.c \
	contrib/examples/arena/state.c contrib/examples/arena/state.h \
	contrib/examples/arena/swarm.c contrib/examples/arena/synth.c \
	contrib/examples/arena/synth.h
contrib_examples_arena_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
contrib_examples_arena_la_CFLAGS = $(PRODUCT_CFLAGS)
contrib_examples_arena_la_LDFLAGS = $(EXAMPLE_LDFLAGS)
contrib_examples_arena_la_LIBADD = $(EXAMPLE_LIBADD)
