bin_PROGRAMS += bin/lumina-run
bin_lumina_run_SOURCES = bin/lumina-run.c
bin_lumina_run_CPPFLAGS = $(PUBLIC_CPPFLAGS)
bin_lumina_run_CFLAGS = $(PRODUCT_CFLAGS)
bin_lumina_run_LDADD = lib/liblumina.la

bin_PROGRAMS += bin/lumina-ctl
bin_lumina_ctl_SOURCES = bin/lumina-ctl.c
bin_lumina_ctl_CPPFLAGS = $(PUBLIC_CPPFLAGS)
bin_lumina_ctl_CFLAGS = $(PRODUCT_CFLAGS)
bin_lumina_ctl_LDADD = lib/liblumina.la

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = contrib/completion/lumina-ctl contrib/completion/lumina-run

unitdir = $(pkgdatadir)/systemd
dist_unit_DATA = contrib/systemd/lumina@.service
