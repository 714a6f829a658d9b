# Each driver is a module that links its own libraries, and never liblumina: see base/driver.h.
driverdir = $(pkglibdir)/drivers
driver_LTLIBRARIES =
DRIVER_LDFLAGS = -module -avoid-version -shared
