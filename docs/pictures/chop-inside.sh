#!/usr/bin/env bash
# Makes the pictures in docs/chop-inside.md. Run from the project's root, after ./run build.
set -euo pipefail
ensue=$PWD/build/ensue
images=$PWD/docs/images/chop
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
python3 docs/pictures/chop_inside.py "$folder"
cd "$folder"

# still NAME FOOD [FLAGS]: the food in quarters, with the nearest one taken away.
still() {
    "$ensue" chop "$2.obj" quarters.obj --surfaces Sheets --until cut "${@:3}" --quiet -o cut.glb
    "$ensue" preview cut.glb --object '*_piece[013]' --view 32,16 --tiles 1 --size 240x204 --quiet \
        -o "$images/inside-$1.png"
}
for food in Apple Carrot Cheese Cucumber Lime Meat Onion Orange Tomato; do
    still "${food,}" "$food"
done
still ramp Cucumber --inside-ramp 0:0.5,0.75,0.3,0.14:0.95,0.97,0.8,0.24:0.95,0.25,0.3,1:0.85,0.1,0.2
still coarse coarse --inside-axis 0,0,1
still before coarse --inside-axis 0,0,1 --subdivide 2
still after coarse --inside-axis 0,0,1 --subdivide-pieces 2
