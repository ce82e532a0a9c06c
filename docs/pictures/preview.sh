#!/usr/bin/env bash
# Remakes the pictures of docs/preview.md.
source docs/pictures/scratch.sh
helper preview_materials >materials.gltf
ensue preview materials.gltf --view 0,24 --size 1000x420 --quality best --quiet \
    -o "$images/preview/materials.png"
