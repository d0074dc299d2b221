#!/bin/sh
# Runs the quick tests on Windows' CPython under Wine, and passes its arguments to pytest.
# It needs Debian or Ubuntu on x86-64, and micromamba. All but the system's packages goes into
# build/windows, about 2 GB. BACKENDS=c or BACKENDS=python tests one back end alone.
set -eu
cd "$(dirname "$0")/.."
here=$PWD/build/windows
python=$here/python
site=$python/Lib/site-packages
host=$here/venv/bin/python

install_packages() {
    packages="wine wine64 libwine-dev clang lld"
    dpkg -s $packages > /dev/null 2>&1 && return
    [ "$(id -u)" = 0 ] || fail "first run: sudo apt-get install --no-install-recommends $packages"
    apt-get update -q
    apt-get install -qy --no-install-recommends $packages
}

install_python() {
    command -v micromamba > /dev/null || fail "micromamba is needed, to fetch CPython for Windows"
    rm -rf "$python"
    # Later versions call functions that Wine 8 lacks.
    micromamba create -qy -p "$python" --platform win-64 --override-channels -c conda-forge \
        python=3.11
    rm -rf "$python/lib" # to Windows it is the same name as Lib
    "${PYTHON:-python3}" -m venv "$here/venv"
    "$host" -m pip install -q --disable-pip-version-check "setuptools>=77"
    "$host" -c "import tomllib; project = tomllib.load(open('pyproject.toml', 'rb'))['project']
print(*project['dependencies'], *project['optional-dependencies']['test'], sep='\n')" \
        > "$here/requirements.txt"
    # pip leaves out what is marked as for Windows alone, so the last two are named.
    "$host" -m pip install -q --disable-pip-version-check --no-compile --upgrade --target "$site" \
        --platform win_amd64 --python-version 3.11 --only-binary :all: \
        -r "$here/requirements.txt" colorama tzdata
    # Packages in Rust get random bytes from a DLL that Wine 8 lacks. An older call does the same.
    echo 'void unused(void) {}' |
        clang --target=x86_64-pc-windows-msvc -c -x c - -o "$here/empty.obj"
    lld-link /dll /noentry /export:ProcessPrng=advapi32.SystemFunction036 \
        /out:"$python/bcryptprimitives.dll" build/windows/empty.obj
    cp "$here/wanted.txt" "$here/installed.txt"
}

# setup.py builds as it does for a wheel, with Wine's headers and libraries for Microsoft's, and
# lld for the linker. No compiler-rt is linked, so a 128-bit division fails here as it would there.
build_kernel() {
    mkdir -p "$here/bin"
    ln -sf "$(command -v clang)" "$here/bin/clang-cl"
    printf '#!/bin/sh\nexec lld-link "$@"\n' > "$here/bin/link.exe"
    chmod +x "$here/bin/link.exe"
    headers=$(dirname "$(dpkg -L libwine-dev | grep '/msvcrt$')")
    libraries=$(dirname "$(dpkg -L libwine-dev | grep 'x86_64-windows/libucrtbase.a$')")
    # Microsoft's start-up code would define this, and the cookie that /GS- does without.
    echo 'int _fltused;' | clang --target=x86_64-pc-windows-msvc -c -x c - -o "$here/start.obj"
    PATH=$here/bin:$PATH DISTUTILS_USE_SDK=1 SETUPTOOLS_EXT_SUFFIX=.pyd \
        INCLUDE=$headers/msvcrt:$headers/windows CL="/GS- /D_UCRT -Wno-visibility" LIB=$libraries \
        LINK="/noentry /nodefaultlib libucrtbase.a libkernel32.a libntdll.a
            build/windows/start.obj build/windows/python/libs/python311.lib" \
        "$host" setup.py -q build_ext --compiler msvc \
        --plat-name win-amd64 --include-dirs "$python/include" \
        --build-temp build/windows/objects --build-lib build/windows/kernel
}

fail() {
    echo "$0: $1" >&2
    exit 2
}

export DRAUGHTS_CORE_KERNEL=required DRAUGHTS_CORE_COMPILER=clang-cl PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
export WINEPREFIX="$here/wine" WINEDEBUG=-all WINEPATH="Z:$python;Z:$python/Library/bin"
# No dialogue may wait for a click, and NumPy needs the real ucrtbase, which comes with CPython.
export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe,winemenubuilder.exe=;ucrtbase=n,b'
unset PYTHONPATH PYTHONHOME DISPLAY

install_packages
mkdir -p "$here"
{ sed -n '/^dependencies/,/^lint/p' pyproject.toml && cat tools/windows.sh; } > "$here/wanted.txt"
cmp -s "$here/wanted.txt" "$here/installed.txt" || install_python
build_kernel
rm -rf "$site/draughts_core"
cp -Rp src/draughts_core "$here/kernel/draughts_core" "$site"

trap 'wineserver -k || true' EXIT
trap 'exit 130' INT TERM
if [ ! -e "$WINEPREFIX/ready" ]; then
    wineboot -i
    wine winecfg -v win10
    touch "$WINEPREFIX/ready"
fi

for backend in ${BACKENDS:-c python}; do
    # Python under Wine needs pipes for its streams, and a pipe would lose its exit status.
    rm -f "$here/passed"
    { true | DRAUGHTS_CORE_BACKEND=$backend wine "$python/python.exe" -m pytest -q -m "not slow" \
        -p xdist.plugin -n auto --maxprocesses 4 --dist worksteal \
        -o cache_dir=build/windows/pytest "$@" && touch "$here/passed"; } 2>&1 | cat
    [ -e "$here/passed" ]
done
