# Every page in this folder is installed, distributed and checked. There is no list to keep.
MANUAL_PAGES = $(top_srcdir)/man/*.[1-8]
MANUAL = INSTALL_DATA='$(INSTALL_DATA)' $(SHELL) $(top_srcdir)/contrib/build-aux/manual
EXTRA_DIST += $(MANUAL_PAGES) contrib/build-aux/manual

.PHONY: install-manual uninstall-manual
install-data-local: install-manual
uninstall-local: uninstall-manual

install-manual:
	$(MANUAL) install '$(DESTDIR)$(mandir)' $(MANUAL_PAGES)

uninstall-manual:
	$(MANUAL) uninstall '$(DESTDIR)$(mandir)' $(MANUAL_PAGES)
