lib_libcore_la_SOURCES += \
	lib/simulation/checkpoint.c lib/simulation/checkpoint.h \
	lib/simulation/simulation.c lib/simulation/simulation.h
