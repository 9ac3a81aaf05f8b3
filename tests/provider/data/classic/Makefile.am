bin_PROGRAMS = shop
shop_SOURCES = shop.c

if ENABLE_SYSTEMTAP
BUILT_SOURCES = shop.h
shop_LDADD = probes.o

shop.h: shop.d
	$(DTRACE) -C -h -s $(srcdir)/shop.d -o $@

probes.o: shop.d
	$(DTRACE) -C -G -s $(srcdir)/shop.d -o $@
endif
