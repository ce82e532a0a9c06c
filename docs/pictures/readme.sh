#!/usr/bin/env bash
# Remakes the README's animation: four seconds of each effect's demo, side by side.
source docs/pictures/scratch.sh
SIZE=220x248

# film DEMO FRAMES [FLAGS]
film() {
    ensue demo "$1" --quiet --frames "$2" --size $SIZE "${@:3}" \
        -o "$1.####.png"
    inputs+=(-framerate 24 -start_number "${2%-*}" -i "$1.%04d.png")
}

inputs=()
film chop 0-95 --zoom 1.3
film contact 0-95 --zoom 1.15
film plates 0-95
inputs+=(-stream_loop 1) # the shot is short, so it plays twice
film liquid 12-59
ffmpeg -v error -y "${inputs[@]}" -filter_complex 'hstack=4,fps=12,hqdn3d=0:0:4:4,split[a][b];
    [a]palettegen=stats_mode=diff[colours];[b][colours]paletteuse=dither=bayer:bayer_scale=4' \
    "$images/effects.gif"
