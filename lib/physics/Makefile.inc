pkginclude_HEADERS += \
	lib/include/lumina/body.h \
	lib/include/lumina/cast.h \
	lib/include/lumina/character.h \
	lib/include/lumina/joint.h

lib_libcore_la_SOURCES += \
	lib/physics/body_sync.c \
	lib/physics/cast.c \
	lib/physics/character.c \
	lib/physics/contact_events.c lib/physics/contact_events.h \
	lib/physics/forces.c \
	lib/physics/joints.c \
	lib/physics/physics.c lib/physics/physics.h \
	lib/physics/physics_driver.h \
	lib/physics/proxies.h \
	lib/physics/shapes.c lib/physics/shapes.h \
	lib/physics/step.c \
	lib/physics/types.c \
	lib/physics/validate.c lib/physics/validate.h
