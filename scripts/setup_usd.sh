#!/usr/bin/env bash
# Builds build/ensue-usd. usage: setup_usd.sh [PREFIX]
# PREFIX is a USD installation, and is remembered. Without one, conda-forge's is installed.
set -euo pipefail
prefix=${1:+$(realpath -m "$1")}
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
source scripts/common.sh

USD_VERSION=25.11
folder=$PWD/build/usd

install_conda_usd() {
    [[ -e $prefix/installed ]] && return
    local conda
    conda=$(command -v micromamba mamba conda | head -1) || true
    if [[ -z $conda ]]; then
        echo "Installing USD needs micromamba, mamba or conda on the PATH. Install one, or name a" \
            "USD of your own: ./run setup usd PREFIX" >&2
        exit 1
    fi
    echo "Installing into build/usd: OpenUSD $USD_VERSION from conda-forge, 1.5 GB" >&2
    rm -rf "$prefix"
    "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        "openusd=$USD_VERSION" >/dev/null
    touch "$prefix/installed"
}

chosen=$(cat "$folder/chosen" 2>/dev/null || true)
prefix=${prefix:-${chosen:-$folder/prefix}}
[[ $prefix != "$folder/prefix" ]] || install_conda_usd
if [[ ! -e $prefix/pxrConfig.cmake ]]; then
    echo "$prefix has no pxrConfig.cmake; name the folder that USD was installed in" >&2
    exit 1
fi
[[ $prefix == "$chosen" ]] || rm -rf "$folder/tool"

configure build
cmake -S tools/usd -B "$folder/tool" -G Ninja --log-level=NOTICE -DENSUE_BUILD="$PWD/build" \
    -DCMAKE_PREFIX_PATH="$prefix" ${CI:+-DENSUE_WERROR=ON}
echo "$prefix" >"$folder/chosen"
cmake --build build --target ensue ensue_static
cmake --build "$folder/tool"
