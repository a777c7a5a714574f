#!/bin/sh
# Prints libjitwriter as one C file for every platform. Run it from the top of the tree.
# Usage: copy-in.sh VERSION SOURCE...
set -eu
version=$1
shift

cat <<END
/*
 * libjitwriter $version in one file, to compile beside jitwriter.h with gcc or clang.
 * It was generated: change the sources, not this.
 *
$(sed 's/^/ * /; s/ *$//' LICENSE)
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE 1
#endif
#ifndef _DARWIN_C_SOURCE
#define _DARWIN_C_SOURCE 1
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
#undef JITDUMP_VERSION
#define JITDUMP_VERSION "$version"
#define JITW_INTERNAL static

#include "jitwriter.h"
END

# A header is pasted where it is first included. The platforms' files come last, each under its
# condition; those for Unix come before those that need their header.
awk '
function paste(file,    line, words) {
    print "\n/* ---- " file " ---- */"
    while ((getline line < file) > 0) {
        if (line !~ /^#include "/) {
            print line
            continue
        }
        split(line, words, "\"")
        if (!(words[2] in pasted)) {
            pasted[words[2]] = 1
            paste(words[2])
        }
    }
    close(file)
}

function paste_all(pattern, matching,    i) {
    for (i = 1; i < ARGC; i++)
        if ((ARGV[i] ~ pattern) == matching)
            paste(ARGV[i])
}

function paste_platform(name, test) {
    print "\n#if " test
    paste_all("_" name "[.]c$", 1)
    print "#endif"
}

BEGIN {
    pasted["libjitwriter/jitwriter.h"] = 1
    paste_all("_(unix|linux|macos|windows)[.]c$", 0)
    paste_platform("unix", "defined(__linux__) || defined(__APPLE__)")
    paste_platform("linux", "defined(__linux__)")
    paste_platform("macos", "defined(__APPLE__)")
    paste_platform("windows", "defined(_WIN32)")
    print "\n#if !defined(__linux__) && !defined(__APPLE__) && !defined(_WIN32)"
    print "#error \"libjitwriter runs on Linux, macOS and Windows\""
    print "#endif"
}' "$@"
