rm -f "%{buildroot}%{_infodir}/dir"
find "%{buildroot}" -name '*.la' -delete
# Lists all that was installed; the * allows for the compression of manuals. To split off
# subpackages, name the files under %%files instead.
find "%{buildroot}" -path "%{buildroot}%{_datadir}/systemtap" -prune -o ! -type d -printf '/%%P\n' |
    sed -e 's/[^A-Za-z0-9_.+@/-]/*/g; s/\*\**/*/g' -e '\,^%{_mandir}/,s/$/*/' \
        -e '\,^%{_infodir}/,s/$/*/' | sort -u >installed-files.txt
