# What the tests of Meson and CMake share. Each function obeys `system`, which is meson or cmake.
# shellcheck disable=SC2016,SC2034

load project

system=
TAPSETS=../root/usr/share/systemtap/tapset

# make_shop SYSTEM: enters a project with a library, a program, and a test that shares its source.
make_shop() {
    system=$1
    mkdir -p "$BATS_TEST_TMPDIR/the shop"
    cd "$BATS_TEST_TMPDIR/the shop" || return
    write src/shop.c <<<'int main(void) { return 0; }'
    write lib/till.c <<<'int till(void) { return 0; }'
    "write_shop_$system"
}

write_shop_meson() {
    write meson.build <<'END'
project('shop', 'c', # a ( in a comment
        version: '1.0', license: 'a ) in a string')
subdir('lib')
executable(meson.project_name(), 'src/shop.c',
           install: true, install_dir: get_option('sbindir'))
executable('trial', 'src/shop.c', native: true)
END
    write lib/meson.build <<<"till_lib = library('till', 'till.c', version: '1.2.3', install: true)"
}

# Under the policies of this version, subdirectories are installed after their parent.
write_shop_cmake() {
    write CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.10)
#[[ project(old
]]
if(NOT PROJECT_NAME)
  PROJECT(shop VERSION 1.0 # a ( in a comment
          DESCRIPTION "a ) in a string" LANGUAGES C)
endif()
add_subdirectory(lib)
add_executable(shop src/shop.c)
add_executable(trial src/shop.c)
install(TARGETS shop DESTINATION sbin)
if(NOT MORE)
  return()
endif()
END
    write lib/CMakeLists.txt <<'END'
add_library(till SHARED till.c)
set_target_properties(till PROPERTIES VERSION 1.2.3 SOVERSION 1)
install(TARGETS till DESTINATION lib COMPONENT library)
END
}

# set_up on|off [OPTION]...: configures ../build. "off" is the default, so it passes no option.
set_up() {
    local switch=()
    if [ "$system" = meson ]; then
        [ "$1" = off ] || switch=(-Dsystemtap=enabled)
        quietly meson setup ../build --prefix=/usr --libdir=lib -Doptimization=0 "${switch[@]}" "${@:2}"
    else
        [ "$1" = off ] || switch=(-DENABLE_SYSTEMTAP=ON)
        quietly cmake -G Ninja -B ../build -DCMAKE_INSTALL_PREFIX=/usr "${switch[@]}" "${@:2}"
    fi
}

build_and_install() {
    rm -rf ../root
    quietly ninja -C ../build -j2 && DESTDIR=$BATS_TEST_TMPDIR/root quietly ninja -C ../build install
}

# run_probe_test [PROVIDER-FILE]
run_probe_test() {
    if [ "$system" = meson ]; then
        meson test -C ../build --print-errorlogs "$@"
    else
        ninja -C ../build && ctest --test-dir ../build --output-on-failure --no-tests=error -R "${1:-.}"
    fi
}
