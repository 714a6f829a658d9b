lib_libcore_la_SOURCES += \
	lib/simulation/simulation.c lib/simulation/simulation.h
