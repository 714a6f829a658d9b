pkginclude_HEADERS += lib/include/lumina/control.h

lib_libcore_la_SOURCES += \
	lib/controls/control_names.c lib/controls/control_names.h \
	lib/controls/control_state.c \
	lib/controls/controls.c lib/controls/controls.h \
	lib/controls/evdev.c lib/controls/evdev.h \
	lib/controls/gamepads.c lib/controls/gamepads.h \
	lib/controls/joystick.h \
	lib/controls/pad_mapping.c lib/controls/pad_mapping.h
