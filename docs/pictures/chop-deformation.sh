#!/usr/bin/env bash
# Remakes the pictures of docs/chop-deformation.md.
source docs/pictures/scratch.sh

# strip PICTURE DEMO "THREE FRAMES" VIEW...: the frames side by side, in 256 colours.
strip() {
    local picture=$1 demo=$2 frames=$3 inputs=()
    ensue demo "$demo" --quiet -o "$demo.glb"
    for frame in $frames; do
        ensue preview "$demo.glb" --quiet --frames "$frame" --tiles 1 \
            --size 320x280 "${@:4}" -o "$frame.png"
        inputs+=(-i "$frame.png")
    done
    ffmpeg -v error -y "${inputs[@]}" -filter_complex \
        'hstack=3,split[a][b];[a]palettegen[p];[b][p]paletteuse' "$images/chop/$picture.png"
}

strip bend cheddar "41 48 96" --look-at 0,0.022,0 --view 22,18 --zoom 2
strip ribbon apple "29 50 104" --look-at 0,0.072,0.03 --view 35,18 --zoom 0.92
strip skinned sausage "9 27 63" --look-at 0,0.01,0 --view 20,48 --zoom 1.35
