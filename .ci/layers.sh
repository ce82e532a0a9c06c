#!/usr/bin/env bash
# Fails if a source includes a later layer, or another effect. See docs/architecture.md.
set -euo pipefail
cd "$(dirname "$0")/../src"

grep -rn '^#include "' . | awk -F'[/:"]' '
    BEGIN {
        count = split("base geometry volume dynamics scene effects formats preview samples cli", names, " ")
        for (i = 1; i <= count; i++) rank[names[i]] = i
    }
    {
        split($0, quoted, "\"")
        depth = split(quoted[2], included, "/")
        crosses_effects = $2 == "effects" && included[1] == "effects" && depth > 2 && included[2] != $3
        if (rank[included[1]] > rank[$2] || crosses_effects) { print "against the layers: " $0; failed = 1 }
    }
    END { exit failed }'
