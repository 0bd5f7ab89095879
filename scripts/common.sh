# shellcheck shell=bash
# What the scripts share. It leaves them at the top of the source tree.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
top=$PWD

heading() {
    printf '\n== %s\n' "$*"
}

# Builds in $BUILD, with the arguments as configure's, and stages an install in $BUILD/stage.
build() {
    if [ -f config.status ] && [ $# = 0 ]; then
        # Autoconf lets a tree that is configured in place be built nowhere else.
        BUILD=$top
        ./config.status --quiet --recheck
    else
        BUILD=$(realpath -m "${BUILD:-build/default}")
        mkdir -p "$BUILD"
        (cd "$BUILD" && "$top/configure" --quiet "$@")
    fi
    run_make stage
}

run_make() {
    make -s -j "$(nproc)" -C "$BUILD" V=1 "$@"
}

# Makes build/NAME, a Python environment with the distribution's packages and pip's arguments.
python_environment() {
    local folder=$top/build/$1
    shift
    [ -x "$folder/bin/pip" ] || /usr/bin/python3 -m venv --system-site-packages "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
}
