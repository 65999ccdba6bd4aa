#!/usr/bin/env bats
# The reader of task folders, through vk-tasks. test/unit/task.c covers labels, drawn cases and pinned tasks.
load helpers

setup() {
    enter_scratch
    export VK_SEEDS=$PWD/seeds
    mine=seeds/tasks/cpu/mine
    mkdir -p "$mine"
    echo 'Double x.' >"$mine/task.md"
    echo 'void reference(int rows, int cols, const float *x, float *y) {}' >"$mine/reference.c"
    cat >good.lua <<'EOF'
-- iters = 1 in a comment is not the field.
return {
    entry = "twice",
    sizes = { "rows", "cols" },
    tensors = function(s, drawn)
        return {
            { name = "x", type = "f32", shape = { s.rows, s.cols }, normal = { s.mean or 0, 3 } },
            { name = "y", type = "f32", shape = { s.rows, s.cols }, output = true },
        }
    end,
    flops = function(s) return s.rows * s.cols end,
    unit = "GB/s",
    cases = { { 512, 1024 },
        { 16, 32768 } },
    edges = { { 3, 1001, mean = 100 } },
    drawn = function() return { math.random(1, 512), math.random(1, 8192) } end,
    iters = 50,
    tiers = { { "fp32-acc", 1e-5 },
        { "relaxed", 1e-3 } },
}
EOF
    cp good.lua "$mine/task.lua"
}

# mistake SED LINE TEXT: after this edit, the contract is refused with this line and text.
mistake() {
    sed "$1" good.lua >"$mine/task.lua"
    refuses "$PWD/$mine/task.lua:$2: " vk-tasks mine
    # shellcheck disable=SC2154
    contains "$stderr" "$3"
}

@test "the shipped tasks and the user's own are listed" {
    cuda="attention decode_attention gemm_bf16 gemm_f16 gemm_f32 gemm_fp8 softmax swiglu topk w4a16"
    run -0 vk-tasks
    same "$(values task | xargs)" "attention gemm_f32 mine softmax topk $cuda"
    same "$(values default | xargs)" "no yes no no no no no no yes no no no no no no"
    run -0 vk-tasks --cases mine
    same "$(values case | xargs) $(values bytes | xargs)" "512x1024 16x32768 3x1001,mean=100 4194304 4194304 24024"
    run -0 vk-tasks --cases gemm_f32 gemm_f16
    same "$(values case | xargs)" "512x512x512 4096x4096x4096 4096x4096x4096"
    same "$(values warmup | uniq) $(values iters | uniq)" "10 100"
    run -0 vk-tasks --backend cpu --case 3x1001,mean=100 --case 2x5 --drawn 2 softmax
    same "$(values kind | xargs) $(values tensors | head -n 1)" "edge scored drawn drawn f32:3x1001:normal:100:3 f32:3x1001:output"
    refuses "2x5x7" vk-tasks --backend cpu --case 2x5x7 softmax
    run -0 vk-tasks --header mine
    contains "$output" "void twice(int rows, int cols, const float *x, float *y);"
    run -0 vk-tasks --words --backend cuda
    contains "${lines[3]}" "gemm_f16"
    refuses "no task 'cpu sofmax'; the cpu tasks are attention, gemm_f32, mine, softmax, topk" vk-tasks sofmax
    refuses "cannot be '../cpu/mine'" vk-tasks ../cpu/mine
    refuses "unknown back end 'gpu'" vk-tasks --backend gpu
}

@test "no shortcut can hide on the scored shapes, and a GPU task's calls fit in one window" {
    run -0 vk-tasks --cases attention decode_attention softmax topk
    unguarded=$(awk -F '\t' '{ sub(/,.*/, "", $4); shape = $1 " " $2 " " $4 }
        $3 == "scored" { scored[shape] } $3 == "edge" { delete scored[shape] }
        END { for (shape in scored) print shape }' <<<"$output")
    same "$unguarded" ""
    vk-tasks --backend cuda --cases --drawn 200 >cases.tsv
    same "$(values kind cases.tsv | grep -c drawn)" 1600
    same "$(awk -F '\t' 'NR > 1 && $2 != "gemm_f32" && ($7 + $8 > 1024 || ($7 + $8) * $6 > 20e9)' cases.tsv)" ""
}

@test "each mistake in a contract is reported with its line" {
    mistake 's/"twice",/"twice"/' 4 "'}' expected"
    mistake '1q' 1 "must be a table, not nil"
    mistake 's/^    iters/    itres/' 17 "has no field 'itres'"
    mistake 's/iters = 50/iters = 0.5/' 17 "iters must be a whole number from 1"
    mistake 's/iters = 50/iters = "50"/' 17 "iters must be a number or function, not '50'"
    mistake '/flops/d' 1 "needs the field 'flops'"
    mistake 's/"twice"/"a; b"/' 3 "entry must be a name as in C"
    mistake 's/"cols" }/"int" }/' 4 "reserved"
    mistake 's/GB\/s/GB/' 12 "unit is TFLOPS, GFLOPS or GB/s"
    mistake '8s/f32/f64/' 8 "the type of 'y' is 'f64'"
    mistake '8s/output/ouput/' 8 "has no field 'ouput'"
    mistake '8s/, output = true//' 8 "'y' needs one of"
    mistake '8s/s.cols/s.colz/' 8 "'colz' is not one of the sizes"
    mistake '8s/s.cols/s.cols \/ 3/' 8 "in case 512x1024, each extent of 'y' must be a whole number"
    mistake '8s/"y"/"rows"/' 8 "the name 'rows' is used twice"
    mistake '8s/"f32"/s.mean and "f16" or "f32"/' 5 "but the first case has"
    mistake '7s/f32/i32/' 7 "needs uniform"
    mistake '7s/f32/e4m3/; s/mean = 100/mean = 440/' 7 "reach 458, which e4m3 cannot hold"
    mistake '7s/, 3 }/, -3 }/' 7 "is negative"
    mistake '7s/f32/e4m3/; 7s/normal/trend = -500, &/' 7 "reach 518, which e4m3 cannot hold"
    mistake '7s/normal/trend = 1 \/ 0, &/' 7 "a trend must be a finite number"
    mistake '8s/output/trend = 1, &/' 8 "is an output, and has no distribution"
    mistake 's/16, 32768/16/' 14 "the size cols must be a whole number"
    mistake 's/16, 32768/rows = 16, cols = 8/' 14 "without their names: { rows, cols }"
    mistake 's/{ { 3, 1001, mean = 100 } }/{ 3, 1001 }/' 15 "a case must be a table of sizes"
    mistake 's/16, 32768/512, 1024/' 14 "listed twice"
    mistake 's/mean = 100/meen = 100/' 15 "the field 'meen' has no effect"
    mistake 's/math.random(1, 512)/0/' 16 "the size rows must be"
    mistake 's/1e-3/1e-6/' 19 "below that of the tier before it"
    mistake 's/"relaxed"/"fp32-acc"/' 19 "a name of its own"
    mistake 's/return s.rows \* s.cols/return s.m * s.n/' 11 "arithmetic on a nil value"
    mistake 's/return s.rows \* s.cols/error({})/' 11 "the error is a table"
    mistake 's/iters = 50/matrix_product = true/' 17 "a matrix product has the sizes m, n and k"
}

@test "a long contract is read, and its mistakes keep their lines" {
    local short
    short=$(vk-tasks --cases mine)
    { printf '\ndo end -- a comment\n%.0s' {1..500} && cat good.lua; } >"$mine/task.lua"
    run -0 vk-tasks --cases mine
    same "$output" "$short"
    cp "$mine/task.lua" good.lua
    mistake '1008s/s.cols/s.colz/' 1008 "'colz' is not one of the sizes"
}

@test "a mistake is not looked for in a comment, and a comment not in a string" {
    mistake '1s/.*/--[[\nunit = 1,\n]]/; s|"GB/s"|"GB"|' 14 unit
    mistake 's|unit = "GB/s"|title = "x -- y", unit = "GB"|' 12 unit
}

@test "a field that a table names twice is refused, since Lua would silently keep the last" {
    mistake '3s/$/ iters = 5,/' 17 "the field 'iters' was already given on line 3"
    mistake '8s/output = true/&, type = "f16"/' 8 "the field 'type' was already given on line 8"
    mistake 's/mean = 100/&; mean --[[ again ]] = 1/' 15 "the field 'mean' was already given on line 15"
    cat >fields <<'EOF'
    title = "a \" iters = 1, {", --[==[ ]] iters = 2,
    iters = 3, ]==] declarations = [[/* iters = 4, } */]],
    ["warmup"] = 2 == 2 and 2 <= 2 and 2, ['tensor_cores'] = false,
EOF
    sed '3r fields
         6i local n = 1; if n then n = 2 elseif n then n = 3 end; repeat n = 4 until n; for _ = 1, 2 do n = 5 end; n = 6' \
        good.lua >"$mine/task.lua"
    vk-tasks mine
    sed -i 's/^    unit.*/& entry = "other",/' "$mine/task.lua"
    refuses "task.lua:16: the field 'entry' was already given on line 3" vk-tasks mine
}

@test "a contract has no files, clock or processes, and its limits are kept" {
    for name in io os require load dofile debug; do
        mistake "s/iters = 50/iters = $name/" 17 "unknown name '$name'"
    done
    mistake '1s/.*/while true do end/' 1 "more than 20 million instructions"
    mistake '1s/.*/local text = ("x"):rep(1 << 30)/' 1 "more than 64 MiB of memory"
    mistake 's/16, 32768/32768, 32768/' 14 "needs 8.0 GiB of memory, and the limit is 4 GiB"
    mistake 's/16, 32768/1 << 20, 1 << 20/' 7 "more than the limit of 2147483647 elements"
    mistake 's/16, 32768/16384, 16384/; s/iters = 50/iters = 10000/' 14 "would take too long"
}

@test "a study that still has tasks.tsv is told how to upgrade" {
    echo backend >seeds/tasks.tsv
    refuses "$PWD/seeds/tasks.tsv is no longer read" vk-tasks softmax
    contains "$stderr" "make the change in its task.lua"
    refuses "is no longer read" vk-tasks
    same "$(wc -l <<<"$stderr")" 1
}

@test "a missing file is named, and a broken task leaves the others alone" {
    rm "$mine/reference.c"
    refuses "$mine/reference.c is missing" vk-tasks
    same "${#lines[@]}" 15
    : >"$mine/task.md"
    refuses "$mine/task.md is missing or empty" vk-tasks mine
    vk-tasks softmax
}

@test "a baseline under a wrong name is refused, so that no ratio is taken against another" {
    for name in baseline.cu baseline.cpp Baseline.c baseline.c.txt; do
        echo '/* */' >"$mine/$name"
        refuses "$mine/$name would not be used: the baseline of a cpu task is named baseline.c" vk-tasks mine
        rm "$mine/$name"
    done
    echo '/* */' | tee "$mine/baseline.cu" >"$mine/reference.cu"
    vk-tasks mine
}

@test "a task's hash follows its own files, however they were saved" {
    sha() { vk-tasks "$1" | values sha /dev/stdin; }
    first=$(sha mine) other=$(sha softmax)
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' good.lua; } >"$mine/task.lua"
    iconv -t UTF-16 <<<'Double x.' >"$mine/task.md"
    touch "$mine/.DS_Store" "$mine/task.lua~"
    same "$(sha mine)" "$first"
    echo '/* */' >>"$mine/reference.c"
    [ "$(sha mine)" != "$first" ]
    same "$(sha softmax)" "$other"
}

@test "a kernel is built against its task's header, and held to what the task forbids" {
    sed 's/iters = 50/forbidden = { "exp*", "fenv.h" }/' good.lua >"$mine/task.lua"
    printf '%s\n' '#include "twice.h"' '#include <math.h>' '#include <fenv.h>' \
        'void twice(int rows, int cols, const float *x, float *y) { *y = expf(*x); }' >k.c
    run -1 vk-checklib --task mine k.c
    same "$(values handwritten)" no
    same "$(values evidence)" "k.c:3: includes fenv.h, which the task mine forbids; k.c:4: imports expf, which the task mine forbids"
    sed '1d; s/twice/softmax/' k.c >softmax.c
    tsv 'kernel task' 'softmax.c softmax' | vk-checklib >rows.tsv
    same "$(values handwritten rows.tsv)" yes
    run -1 vk-build --task mine softmax.c
    contains "$(values detail)" "defines no function twice"
    refuses "the task mine is in f32, not in f16" vk-build --task mine --float f16 k.c
}
