check_PROGRAMS += tests/test-render
TESTS += tests/test-render tests/render/examples.sh tests/render/window.sh tests/render/wayland.sh
EXTRA_DIST += tests/render/display.sh tests/render/examples.sh tests/render/leaks.supp tests/render/window.sh \
    tests/render/probe.sh tests/render/wayland.sh
TESTS += tests/controls/gamepads.sh
EXTRA_DIST += tests/controls/evdev.sh tests/controls/gamepads.sh
tests_test_render_SOURCES = \
	tests/animation/figure.c tests/animation/figure.h \
	tests/animation/rig.c tests/animation/rig.h \
	tests/asset/fixture.c tests/asset/fixture.h \
	tests/asset/gltf_builder.c tests/asset/gltf_builder.h \
	tests/engine/host.c tests/engine/host.h \
	tests/controls/controls.c \
	tests/controls/mappings.c \
	tests/level/fixture.c tests/level/fixture.h \
	tests/log/capture.c tests/log/capture.h \
	tests/render/animated.c \
	tests/render/camera.c \
	tests/render/corrections.c \
	tests/render/culling.c \
	tests/render/drain.c \
	tests/render/fixture.c tests/render/fixture.h \
	tests/render/flat.c \
	tests/render/gltf.c \
	tests/render/lights.c \
	tests/render/local.c \
	tests/render/models.c \
	tests/render/nodes.c \
	tests/render/particles.c \
	tests/render/pictures.c \
	tests/render/proxies.c \
	tests/render/radiance.c \
	tests/render/shaders.c \
	tests/render/sprites.c \
	tests/render/text.c \
	tests/render/textures.c \
	tests/render/tile_maps.c \
	tests/render/ui.c \
	tests/render/views.c \
	tests/render/zeros.c \
	tests/simulation/fixture.c tests/simulation/fixture.h \
	tests/support/deny.c tests/support/deny.h
tests_test_render_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_render_CFLAGS = $(TEST_CFLAGS)
tests_test_render_LDADD = $(TEST_LDADD)

# The tests share their compiled shaders, which saves seconds in each.
clean-local:
	rm -rf tests/cache
