# shellcheck shell=bash disable=SC2034
# What ./run and the scripts behind it share. Source it from the top of the project.

BUILD_PACKAGES=(build-essential cmake ninja-build git libjansson-dev libmeshoptimizer-dev
    libdraco-dev libosd-dev libembree-dev libqhull-dev libpng-dev libstb-dev libgif-dev
    libyaml-dev libxxhash-dev)
VDB_PACKAGES=(libopenvdb-dev libtbb-dev libimath-dev libboost-dev) # its headers need Boost's
TEST_PACKAGES=(libcmocka-dev python3 python3-numpy python3-pil ffmpeg blender locales)
TEST_PACKAGES+=("${VDB_PACKAGES[@]}" python3-openvdb python3-yaml python3-jsonschema)
# Debian starts these as services, so only CI installs them unasked.
SLURM_PACKAGES=(slurmctld slurmd slurm-client munge)
FUZZ_PACKAGES=(clang libclang-rt-dev)
PACKAGING_PACKAGES=(dpkg-dev file)
PICTURE_PACKAGES=(python3 python3-numpy python3-pil fonts-dejavu-core ffmpeg blender xvfb xauth
    libgl1-mesa-dri)
LINT_PACKAGES=(clang-format clang-tidy shellcheck flake8 mypy)

install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "Not a Debian or Ubuntu system; assuming that it has: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# The Khronos validator and three.js, which read our files in the tests.
install_node_peers() {
    cmp -s tests/peers/package.json build/node/installed.json && return
    command -v npm >/dev/null || install_packages nodejs npm
    echo "Installing into build/node: the packages in tests/peers/package.json" >&2
    mkdir -p build/node
    cp tests/peers/package.json build/node/
    npm install --prefix build/node --no-package-lock --no-audit --no-fund --loglevel=error
    cp tests/peers/package.json build/node/installed.json
}

# configure FOLDER [CMAKE-FLAGS]
configure() {
    local folder=$1
    shift
    install_packages "${BUILD_PACKAGES[@]}"
    cmake -S . -B "$folder" -G Ninja --log-level=NOTICE ${CI:+-DENSUE_WERROR=ON} "$@"
}

build() {
    configure build
    cmake --build build --target ensue ensue_shared ensue_static ensue_blender ensue_printouts
}

# Keeps ensue-usd in step with the library, once ./run setup usd has added it.
# update_usd TARGET...
update_usd() {
    [[ ! -e build/usd/chosen ]] || cmake --build build/usd/tool --target "$@"
}

# The same as build, with the programs for USD and VDB files, which no demo waits for.
build_with_converters() {
    install_packages "${VDB_PACKAGES[@]}"
    build
    # Away from Debian and Ubuntu, OpenVDB may be missing.
    if grep -q '^build ensue-vdb:' build/build.ninja; then cmake --build build --target ensue-vdb; fi
    update_usd all
}
