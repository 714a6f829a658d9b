pkginclude_HEADERS += \
	lib/include/lumina/bus.h \
	lib/include/lumina/voice.h

lib_libcore_la_SOURCES += \
	lib/audio/audio.c lib/audio/audio.h \
	lib/audio/cue.c lib/audio/cue.h \
	lib/audio/desk.c lib/audio/desk.h \
	lib/audio/device.c lib/audio/device.h \
	lib/audio/mixer/command.h \
	lib/audio/mixer/denormals.h \
	lib/audio/mixer/fold.c lib/audio/mixer/fold.h \
	lib/audio/mixer/kernels.c lib/audio/mixer/kernels.h \
	lib/audio/mixer/kernels_avx2.c \
	lib/audio/mixer/limiter.c lib/audio/mixer/limiter.h \
	lib/audio/mixer/mixer.c lib/audio/mixer/mixer.h \
	lib/audio/mixer/player.c lib/audio/mixer/player.h \
	lib/audio/mixer/ramp.h \
	lib/audio/mixer/reverb.c lib/audio/mixer/reverb.h \
	lib/audio/mixer/strip.c lib/audio/mixer/strip.h \
	lib/audio/mixer/studio.h \
	lib/audio/output.h \
	lib/audio/place.c lib/audio/place.h \
	lib/audio/playback.c \
	lib/audio/recorder.c lib/audio/recorder.h \
	lib/audio/relay.c lib/audio/relay.h \
	lib/audio/stream.c lib/audio/stream.h \
	lib/audio/voice.c
