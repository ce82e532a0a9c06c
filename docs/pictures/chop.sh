#!/usr/bin/env bash
# Remakes the pictures of docs/chop.md.
source docs/pictures/scratch.sh

ensue demo chop --quiet --size 544x306 -o "$images/chop/demo.gif"

# still NAME COMMAND...: the last frame, from close by.
still() {
    ensue "${@:2}" --quiet --frames 96 --tiles 1 --size 360x220 \
        --look-at 0.045,0.01,0 --view 8,48 --zoom 2.4 -o "$images/chop/$1.png"
}
plain=(chop out/chop-input.glb --food Carrot --knife Knife --collider Board --friction Board=0.04)
still distance "${plain[@]}" --color surface_distance
still pieces "${plain[@]}" --until cut --color piece
