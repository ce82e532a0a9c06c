#!/usr/bin/env bash
# Remakes the pictures of docs/liquid.md, or only those named.
source docs/pictures/scratch.sh
wanted=" $* "

ensue demo liquid --voxel 0.1 --preroll 0 --frames 0 --report report.json --quiet

# A sloping shelf under the monster's left hand.
cat >shelf.obj <<'END'
o shelf
v 0.7 0.14 -0.3
v 0.7 0.14 0.5
v 1.25 0.3 0.5
v 1.25 0.3 -0.3
f 1 2 3 4
END

# row NAME SHARED-FLAGS PANEL-FLAGS...: one picture, with a panel for each set of flags.
row() {
    local name=$1 shared panel flags inputs=()
    [[ $wanted == "  " || $wanted == *" $name "* ]] || return 0
    read -ra shared <<<"$2"
    shift 2
    for panel; do
        read -ra flags <<<"$panel"
        # Panels that differ only in the fine pass share a simulation.
        ensue liquid out/liquid-input.glb --character Monster --morph _MORPH --voxel 0.034 \
            --frames 0 --size 340x340 --cache cache --quiet "${shared[@]}" "${flags[@]}" \
            -o "${#inputs[@]}.png" 2>messages || { cat messages >&2 && exit 1; }
        inputs+=(-i "${#inputs[@]}.png")
    done
    ffmpeg -v error -y "${inputs[@]}" -filter_complex "hstack=$#" -q:v 4 "$images/liquid/$name.jpg"
}

# A paler tar, whose shapes show better in a small picture.
pale="--tint 0.16,0.1,0.06"
still="--ground 0 $pale"
usual="--cache usual" # for the many panels whose simulation is the default one
face="$still --look-at 0,1.72,0.3 --view 22,2 --zoom 3.4"
roar="$still --start 15 --preroll 8 --frames 27"

row monster "--ground 0 --voxel 0.02 --emission 0.007 --detail 3 --size 480x480" "--frames 9" "--frames 30" "--frames 50"
row presets "--ground 0 --preroll 36 --size 260x260" "--preset tar" "--preset honey" "--preset slime" "--preset mud" "--preset water"
row voxel "$still" "--voxel 0.06" "--voxel 0.034 $usual" "--voxel 0.02"
row preroll "$still" "--preroll 0" "--preroll 16" "--preroll 60"
row coat "$still" "--coat 0.03" "--coat 0.08" "--coat 0.08 --coat-map left"
row emission "$still" "--emission 0" "--emission 0.02" "--emission 0.02 --emission-map left"
row lumps "$still --emission 0.03 --grain 0 --preroll 18 --look-at 0,1.1,0.3 --view 35,5 --zoom 1.6" "--lumps 0" "--lumps 1"
row viscosity "$still" "--viscosity 3" "--viscosity 300" "--viscosity 300 --viscosity-map left"
row density "$still" "--density 200" "--density 6000"
row tension "$still --viscosity 5" "--surface-tension 0" "--surface-tension 40"
row true-size "$still" "--true-size 0.5" "--true-size 10"
row half-life "$roar" "--half-life 0.004" "--half-life 0.02" "--half-life 0.2"
row band "$roar" "--blend-outside 0.25" "--blend-outside 0.055" "--blend-inside 0.1"
row morph "$face --detail 4" "--morph 0" "--morph 0.5" "$usual"
row morph-rate "$still --morph 0.25 --emission 0.02" "--morph-rate 0" "--morph-rate 100" "--morph-rate 100 --morph-reach 0.03"
row detail "$face $usual" "--detail 1" "--detail 2" "--detail 6"
row carry-color "--ground 0 --carry-color 1 --preset honey --clarity 0" "--preroll 0" "--preroll 54" "--preroll 54 --cross-fade 1.5"
row grain "$still $usual --look-at 0,1.1,0.3 --view 15,5 --zoom 2" "--grain 0" "--grain 0.3" "--grain 1"
row material "--ground 0 $usual" "--tint 0.5,0.02,0.02" "--tint 0.5,0.02,0.02 --roughness 0.7" "--tint 0.9,0.3,0.3 --clarity 0.8"
row surroundings "$pale --preset honey --clarity 0 --preroll 32" "--fall 0.05 --look-at 0,0.8,0 --zoom 0.9" "--ground 0 shelf.obj --collider shelf" "--ground 0 --wind 45,0,0"
swipe="$still --voxel 0.036 --start 40 --preroll 8 --frames 50"
row stride "$swipe" "--stride 2.4" "--stride 0.6"
row max-substeps "$swipe" "--max-substeps 64" "--max-substeps 2"
row markers "$swipe --voxel 0.045 --zoom 0.5 --viscosity 100 --frames 56" "--markers 0" "--markers 32"
row range "$swipe --zoom 0.6 --half-life 0.04 --frames 53" "" "--range 0.15"
row simplify "$still $usual --look-at 0.7,0.9,0.1 --view 15,5 --zoom 2.4" "--simplify 0" "--simplify 2" "--simplify 30"
