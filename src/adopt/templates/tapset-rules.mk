# From sdtkit: a SystemTap tapset for the probes, and a check of both in "make installcheck".
sdt_source = $(top_srcdir)/@SOURCE@
sdt_template = $(top_srcdir)/@TEMPLATE@
sdt_script = $(top_srcdir)/@SCRIPT@
EXTRA_DIST @ASSIGN@ $(sdt_template) $(sdt_script)
install-data-local: sdtkit-install
uninstall-local: sdtkit-uninstall
installcheck-local: sdtkit-installcheck
sdtkit-install sdtkit-uninstall sdtkit-installcheck:
if SDTKIT_TAPSET
	@sh $(sdt_script) has_sum $(sdt_source) source $(sdt_template) <$(sdt_source) || \
	  { echo "$(sdt_source) has changed; run 'sdtkit init@FLAGS@' to update its tapset" >&2; exit 1; }
	export goal=$@ tapsetdir='$(datadir)/systemtap/tapset' transform='$(transform)' SDTKIT=sdtkit \
	  all=$(sdt_template) cpu=$(host_cpu) abi=`basename '$(libdir)'`@INSTALLS@
endif
