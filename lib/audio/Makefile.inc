pkginclude_HEADERS += \
	lib/include/lumina/bus.h \
	lib/include/lumina/voice.h

lib_libcore_la_SOURCES += \
	lib/audio/audio.c lib/audio/audio.h \
	lib/audio/buses.c lib/audio/buses.h \
	lib/audio/device_output.c lib/audio/device_output.h \
	lib/audio/mixer/bus.c lib/audio/mixer/bus.h \
	lib/audio/mixer/command.h \
	lib/audio/mixer/context.h \
	lib/audio/mixer/denormals.h \
	lib/audio/mixer/downmix.c lib/audio/mixer/downmix.h \
	lib/audio/mixer/kernels.c lib/audio/mixer/kernels.h \
	lib/audio/mixer/kernels_avx2.c \
	lib/audio/mixer/limiter.c lib/audio/mixer/limiter.h \
	lib/audio/mixer/mixer.c lib/audio/mixer/mixer.h \
	lib/audio/mixer/player.c lib/audio/mixer/player.h \
	lib/audio/mixer/ramp.h \
	lib/audio/mixer/reverb.c lib/audio/mixer/reverb.h \
	lib/audio/sound_driver.h \
	lib/audio/spatialization.c lib/audio/spatialization.h \
	lib/audio/stream.c lib/audio/stream.h \
	lib/audio/voice_api.c \
	lib/audio/voice_priority.c lib/audio/voice_priority.h \
	lib/audio/voice_sync.c lib/audio/voice_sync.h \
	lib/audio/voice_tick.c \
	lib/audio/wav_output.c lib/audio/wav_output.h
