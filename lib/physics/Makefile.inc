pkginclude_HEADERS += \
	lib/include/lumina/body.h \
	lib/include/lumina/cast.h \
	lib/include/lumina/character.h \
	lib/include/lumina/joint.h

lib_libcore_la_SOURCES += \
	lib/physics/cast.c \
	lib/physics/character.c \
	lib/physics/edit.c \
	lib/physics/flaws.c lib/physics/flaws.h \
	lib/physics/flush.c \
	lib/physics/joints.c \
	lib/physics/mirror.h \
	lib/physics/physics.c lib/physics/physics.h \
	lib/physics/shapes.c lib/physics/shapes.h \
	lib/physics/simulator.h \
	lib/physics/step.c \
	lib/physics/touches.c lib/physics/touches.h \
	lib/physics/types.c
