#!/usr/bin/env bash
# Makes the picture in docs/chop-motion.md. Run from the project's root.
set -euo pipefail
root=$PWD
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
"$root/build/ensue" demo herbs --quiet --frames 122 --tiles 1 --size 720x405 \
    -o "$root/docs/images/chop/herbs.png"
