#!/usr/bin/env bash
# Remakes the pictures of docs/chop-knives.md, and those of the onion, apple and cheese demos.
source docs/pictures/scratch.sh
helper chop_knives

# still NAME FRAME SIZE COMMAND...
still() {
    ensue "${@:4}" --quiet --frames "$2" --tiles 1 --size "$3" -o "$1.png"
    ffmpeg -v error -y -i "$1.png" -q:v 3 "$images/chop/$1.jpg"
}

# shot NAME FOOD FRAME FLAGS...
shot() {
    local food=$1/$2.obj
    [ -e "$food" ] || food=$1/$2.####.obj
    still "$1" "$3" 480x300 chop "$food" "$1/Knife.####.obj" "$1/Table.obj" --food "$2" \
        --knife Knife "${@:4}"
}
shot cookies Dough 60 --look-at -0.015,0,-0.04 --view 10,42 --zoom 0.95 --inside plain
shot egg Egg 50 --look-at 0,0.012,0 --view 25,32 --zoom 0.8 --hold none \
    --inside-ramp 0:1,1,0.96,0.4:1,1,0.96,0.45:1,0.78,0.2,1:1,0.7,0.1
shot crinkle Cucumber 60 --look-at 0.045,0.025,0 --view 40,28 --zoom 1.1
shot vase Vase 11 --look-at 0.01,0.06,0 --view -20,15 --zoom 0.9 --technique shatter --shards 60 \
    --inside-color 0.9,0.85,0.76

still onion 144 640x360 demo onion
still apple 102 640x360 demo apple
still cheese 93 640x360 demo cheese
