#!/usr/bin/env bash
# Fails if an include or import goes against the layers of docs/architecture.md. It checks this
# tree, or the one that is given.
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

{
    grep -rnE --include='*.[ch]' --include='*.cpp' '^\s*#\s*include' \
        include src tools blender bench examples
    grep -rnE --include='*.py' '^\s*from\s+\.\.' blender/ensue/exchange || (($? == 1))
} | awk '
    BEGIN {
        count = split("base geometry volume dynamics scene effects formats preview samples cli", names)
        for (i = 1; i <= count; i++) rank[names[i]] = i
    }

    # The reason why the file at path `from` may not include `to`, or nothing.
    function fault(from, to, is_quoted,    here, there, depth) {
        split(from, here, "/")
        depth = split(to, there, "/")
        if (to ~ /\.\.\//) return "includes start at a layer"
        if (here[1] == "src" && !(here[2] in rank)) return "this folder is no layer"
        if (!(there[1] in rank))
            return here[1] == "src" && is_quoted && to !~ /\.inc$/ ? "includes start at a layer" : ""
        if (here[1] == "include" || here[1] == "examples") return "only the public API is allowed"
        if (here[1] == "tools" && (rank[there[1]] > rank["formats"] || there[1] == "effects"))
            return "a converter knows only scenes and formats"
        if (here[1] == "bench" && there[1] == "cli") return "a benchmark links only the library"
        if (here[1] != "src") return ""
        if (rank[there[1]] > rank[here[2]]) return "that is a later layer"
        if (there[1] == "effects" && (depth > 2 ? here[2] "/" here[3] != "effects/" there[2] \
                                                : here[2] != "effects" && here[2] != "cli"))
            return "only an effect knows its own files, and only the command line knows of effects"
        return ""
    }

    {
        from = substr($0, 1, index($0, ":") - 1)
        split($0, parts, /["<>]/)
        reason = from ~ /\.py$/ ? "exchange is used without the add-on" \
                                : fault(from, parts[2], $0 ~ /include[ \t]*"/)
        if (reason) { print $0 ": " reason; failed = 1 }
    }
    END { exit failed }'
