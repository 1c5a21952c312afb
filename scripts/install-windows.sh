#!/bin/sh
# Installs Windows CPython and akm's dependencies into .runtimes/windows/, for `make test-windows`.
set -eu
checkout="$(cd "$(dirname "$0")/.." && pwd)"
folder="$checkout/.runtimes/windows"
rm -rf "$folder"
mkdir -p "$folder"

micromamba create --yes --quiet --prefix "$folder/python" --platform win-64 --channel conda-forge python=3.11
# pip reads markers for this system, so what click needs only on Windows is named here.
"$1" -m pip wheel --quiet --no-deps --wheel-dir "$folder/own" "$checkout"
"$1" -m pip download --quiet --dest "$folder/wheels" --platform win_amd64 --python-version 3.11 \
    --only-binary :all: "$folder"/own/*.whl colorama
rm -r "$folder/own" "$folder"/wheels/akm-*.whl

# Wheels built with Rust take random bytes from a DLL that Wine 8 lacks. This one forwards the call.
printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > "$folder/forward.def"
x86_64-w64-mingw32-ld --shared --entry 0 -o "$folder/python/Library/bin/bcryptprimitives.dll" "$folder/forward.def"
