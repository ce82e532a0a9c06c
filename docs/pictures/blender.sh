#!/usr/bin/env bash
# Remakes docs/images/blender by following docs/blender.md in a real window. Names of effects
# limit it to those.
source docs/pictures/scratch.sh

effects=("$@")
((${#effects[@]})) || effects=(contact chop plates liquid)
for effect in "${effects[@]}"; do
    ensue demo "$effect" --frames 0 --quiet -o unused.ply
    BLENDER_USER_RESOURCES=$PWD xvfb-run --auto-servernum --server-args "-screen 0 1280x800x24" \
        blender --factory-startup --window-geometry 0 0 1280 800 --enable-event-simulate \
        --python "$root/docs/pictures/blender_walk.py" -- "$root/build/ensue-blender.zip" "$effect"
    for picture in "$effect"*.png; do
        ffmpeg -v error -y -i "$picture" -q:v 5 -pix_fmt yuvj444p \
            "$images/blender/${picture%.png}.jpg"
    done
done
