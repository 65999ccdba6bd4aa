#!/usr/bin/env bats
# The CUDA rungs of kernels/, on seeded random shapes, alone and under compute-sanitizer.
load ../helpers

# With an H100's 132 SMs, these reach several waves, a second launch, split K and both levels of Strassen's method.
# memcheck gets the last seven.
LARGE=(3000x5000x264 1530x1540x600 1020x2040x330 128x8192x520 8191x127x513 256x520x600 256x2040x16400 2500x2501x2503
    333x4096x1024 304x1240x13648 3896x2544x1072 2176x2176x2048 4096x4096x2560 3100x4096x2048
    8560x272x2224 3100x4096x320 1536x4096x64 168x3200x2920 136x200x9000 1499x1501x1497 2047x2045x2043)

# These reach each tile and cluster of sm90/best.cu, with split K and with tails, and each tile for ragged rows.
SM90_PLANS=(1x72x72 5x76x65 4x71x206 1x64x1800 8x80x1928 425x588x97 74x3032x88 757x207x466 744x600x136 228x264x1487
    960x352x488 104x5528x72 144x4616x88 1634x520x152 266x3808x88 120x4008x280 112x8697x76 174x488x2392 496x3240x64
    212x5824x104 1192x1656x72 136x9192x104 1672x1272x72 584x3488x80 1152x2120x344 2642x1304x304 536x7000x136
    3023x3296x1440 2536x3512x1984 1x208x144 1x200x1704 72x80x1416 72x136x1560 36x75x4448 2x736x1960 1x816x1960
    1x752x2296 112x200x1712 5x840x1976 2160x130x154 136x168x1960 208x136x2344 2x768x4488 86x4832x184 200x4242x134
    1440x156x608 5064x280x152 176x9992x136 443x4384x144 200x7936x184 102x1040x2848 1417x1720x136 1328x2136x152
    1408x2632x136 1461x2616x136 1991x2008x152 1592x1976x216)

# These reach each tile of f32/best.cu, with rows that are whole chunks and with ragged ones, and the kernels for vectors.
F32_PLANS=(1x72x72 3x78x71 163x232x88 119x70x362 27x64x1000 627x72x72 259x270x83 312x216x248 97x290x594 240x198x509
    292x304x312 725x218x223 269x512x320 182x558x461 1002x132x282 330x813x237 636x468x226 1048x560x608 1173x403x1311
    1448x2288x872 3685x939x1142 5000x1x4100 3x3001x700 3001x3x700 3165x2x147 5395x36x1794 4488x34x1447 2x4x70
    1882x1239x556 641x2361x161 3x1x70001 1x670x1625 264x72x152 76x142x279 2423x424x136 273x136x8800)

setup() {
    enter_scratch
    need_compute_sanitizer
    arch=$(vk-device --backend cuda | values arch /dev/stdin)
}

# check_rung SOURCE FLAGS...: a test adds shapes of its own in the arrays `plans` and, for racecheck, `raced`.
check_rung() {
    local program=./${1##*/}.out
    nvcc -std=c++17 -O3 "-gencode=arch=compute_${arch#sm_},code=$arch" -I "$ROOT/test/include" -x cu \
        "$ROOT/test/fixtures/kernels/shapes.c" "$@" -o "$program" &&
        "$program" 1 60 1500 "${LARGE[@]}" "${plans[@]}" &&
        compute-sanitizer --error-exitcode 1 --tool memcheck "$program" 2 20 700 "${LARGE[@]: -7}" "${plans[@]}" &&
        compute-sanitizer --error-exitcode 1 --tool racecheck "$program" 3 6 300 256x520x600 "${raced[@]}"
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
    plans=("${F32_PLANS[@]}") raced=(3x3001x700 3001x3x300)
    check_ladder f32
}

@test "the sm80 rungs are right, with no stray access or race" {
    plans=() raced=(3072x4096x128) # two waves of tall tiles
    check_ladder sm80 -DGEMM_F16
}

@test "the sm90 rungs are right, with no stray access or race" {
    [ "$arch" = sm_90a ] || skip "not a Hopper card"
    plans=("${SM90_PLANS[@]}")
    raced=(1x64x1800 8x80x1928 174x488x2392 320x576x1984 757x207x466 112x8697x76) # tails, splits, clusters, ragged rows
    check_ladder sm90 -DGEMM_F16
}

# check_plans TASK: the shapes have several waves, many tails, one or two steps, and edges inside every tile.
check_plans() {
    [ "$arch" = sm_90a ] || skip "not a Hopper card"
    nvcc -std=c++17 -O3 -gencode=arch=compute_90a,code=sm_90a -include "$ROOT/kernels/$1/best.cu" \
        "$ROOT/test/fixtures/kernels/plans.cu" -o plans
    ./plans 1x8x16 3x264x16368 777x1000x2064 1301x4360x144 2100x2184x1296
    compute-sanitizer --error-exitcode 1 --tool memcheck ./plans 1x8x16 131x328x1296
    compute-sanitizer --error-exitcode 1 --tool racecheck ./plans 9x72x1040
}

@test "every plan of gemm_bf16 is right, with no stray access or race" {
    check_plans gemm_bf16
}

@test "every plan of gemm_fp8 is right, with no stray access or race" {
    check_plans gemm_fp8
}

@test "every plan of swiglu is right, with no stray access or race" {
    check_plans swiglu
}
