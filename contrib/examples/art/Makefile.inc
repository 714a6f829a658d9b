noinst_PROGRAMS = contrib/examples/art/make-art
contrib_examples_art_make_art_SOURCES = \
	contrib/examples/art/art.h contrib/examples/art/crate.c contrib/examples/art/figures.c \
	contrib/examples/art/glb.c contrib/examples/art/glb.h contrib/examples/art/lathe.c \
	contrib/examples/art/lathe.h contrib/examples/art/make-art.c contrib/examples/art/scenery.c \
	contrib/examples/art/sounds.c lib/base/elementary.c
contrib_examples_art_make_art_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(SLEEF_CFLAGS)
contrib_examples_art_make_art_CFLAGS = $(PRODUCT_CFLAGS)
contrib_examples_art_make_art_LDADD = $(SLEEF_LIBS) -lm

# A module's assets lie beside it, which in a build folder is in .libs.
if !CROSS_COMPILING
art = contrib/examples/.libs
example_DATA = \
	$(art)/crate.glb $(art)/hero.glb $(art)/guard.glb $(art)/island.glb $(art)/tree.glb $(art)/cloud.glb \
	$(art)/coin.glb $(art)/raft.glb $(art)/flag.glb $(art)/beacon.glb $(art)/music.wav $(art)/step.wav \
	$(art)/jump.wav $(art)/chime.wav $(art)/thud.wav $(art)/alarm.wav $(art)/hum.wav $(art)/fanfare.wav
CLEANFILES += $(example_DATA)
$(example_DATA): contrib/examples/art/make-art$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && contrib/examples/art/make-art $(@F) >$@.new && mv $@.new $@
endif
