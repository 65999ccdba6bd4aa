#!/usr/bin/env bats
# The CUDA rungs of kernels/, on seeded random shapes, alone and under compute-sanitizer.
load ../helpers

# With an H100's 132 SMs, these reach each tile of the top rungs, several waves, shortened tiles, a second launch,
# split K with and without clusters, and both levels of Strassen's method. memcheck gets the last seven.
LARGE=(3000x5000x264 1530x1540x600 1020x2040x330 128x8192x520 8191x127x513 256x520x600 256x2040x16400 2500x2501x2503
    333x4096x1024 304x1240x13648 3896x2544x1072 2176x2176x2048 4096x4096x2560 3100x4096x2048
    8560x272x2224 3100x4096x320 1536x4096x64 168x3200x2920 136x200x9000 1499x1501x1497 2047x2045x2043)

setup() {
    enter_scratch
    need_gpu
    need_nvcc
    PATH=${CUDA_HOME:-/usr/local/cuda}/bin:$PATH
    command -v compute-sanitizer >/dev/null || skip "no compute-sanitizer"
    arch=$(vk-device --backend cuda | values arch /dev/stdin)
}

# check_rung SOURCE FLAGS...
check_rung() {
    local program=./${1##*/}.out
    nvcc -std=c++17 -O3 "-gencode=arch=compute_${arch#sm_},code=$arch" -I "$ROOT/playground-base/include" -x cu \
        "$ROOT/test/fixtures/kernels/shapes.c" "$@" -o "$program" &&
        "$program" 1 60 1500 "${LARGE[@]}" &&
        compute-sanitizer --error-exitcode 1 --tool memcheck "$program" 2 20 700 "${LARGE[@]: -7}" &&
        compute-sanitizer --error-exitcode 1 --tool racecheck "$program" 3 6 300 256x520x600 ${ALSO_RACED:+"$ALSO_RACED"}
}

# check_ladder FOLDER FLAGS...: its rungs side by side.
check_ladder() {
    local -A rung_of
    local failed=
    for rung in "$ROOT/kernels/$1"/*.cu; do
        check_rung "$rung" "${@:2}" &
        rung_of[$!]=$rung
    done
    for job in "${!rung_of[@]}"; do
        wait "$job" || failed+=" ${rung_of[$job]}"
    done
    same "failed:$failed" failed:
}

@test "the f32 rungs are right, with no stray access or race" {
    check_ladder f32
}

@test "the sm80 rungs are right, with no stray access or race" {
    ALSO_RACED=3072x4096x128 check_ladder sm80 -DGEMM_F16 # two waves of tall tiles
}

@test "the sm90 rungs are right, with no stray access or race" {
    [ "$arch" = sm_90a ] || skip "not a Hopper card"
    ALSO_RACED=792x72x1960 check_ladder sm90 -DGEMM_F16 # clusters of shortened tiles
}
