bin_PROGRAMS += bin/lumina-run
bin_lumina_run_SOURCES = bin/lumina-run.c
bin_lumina_run_CPPFLAGS = $(PUBLIC_CPPFLAGS)
bin_lumina_run_CFLAGS = $(PRODUCT_CFLAGS)
bin_lumina_run_LDADD = lib/liblumina.la
