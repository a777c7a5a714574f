# Starts a page at each ".TH TITLE" of `jitdump --generate pages`. Runs after roff.awk.
/^\.TH / { begin_page($2, 1); next }
{ put($0) }
