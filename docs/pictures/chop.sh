#!/usr/bin/env bash
# Makes the pictures in docs/chop.md. Run from the project's root, after ./run test has installed
# ffmpeg and NumPy.
set -euo pipefail
root=$PWD
images=$root/docs/images/chop
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir -p "$images"
cd "$folder"

# A quarter the size of the GIF that the demo writes itself: undithered, with small changes dropped.
size=544x306
raw=(-f rawvideo -pix_fmt rgb24 -s "$size")
"$root/build/ensue" demo chop --quiet --size "$size" -o 'frames/####.png'
ffmpeg -v error -i 'frames/%04d.png' "${raw[@]}" - |
    /usr/bin/python3 "$root/docs/pictures/hold_pixels.py" "$size" |
    ffmpeg -v error -y "${raw[@]}" -framerate 24 -i - \
        -vf 'split[a][b];[a]palettegen=stats_mode=diff[p];[b][p]paletteuse=dither=none' \
        "$images/demo.gif"

# still NAME COMMAND...: the last frame, from close by.
still() {
    "$root/build/ensue" "${@:2}" --quiet --frames 96 --tiles 1 --size 360x220 \
        --look-at 0.045,0.01,0 --view 8,48 --zoom 2.4 -o "$images/$1.png"
}
plain=(chop out/chop-input.glb --food Carrot --knife Knife --collider Board --friction Board=0.04)
still distance "${plain[@]}" --color surface_distance
still pieces "${plain[@]}" --until cut --color piece
