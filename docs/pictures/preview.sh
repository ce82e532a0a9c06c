#!/usr/bin/env bash
# Remakes the pictures of docs/preview.md. Run from the root, after ./run build.
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
python3 docs/pictures/preview_materials.py >"$folder/materials.gltf"
build/ensue preview "$folder/materials.gltf" --view 0,24 --size 1000x420 --quality best \
    -o docs/images/preview/materials.png
