#!/usr/bin/env bats
load ../helpers

@test "the referee's cases hold with namespaces denied, as in stock Docker" {
    [ "$EUID" = 0 ] || skip "a separate uid needs root"
    local docker=$ROOT/.build/test/no-namespaces
    run -0 "$docker" vk-device --backend cpu
    contains "$(values isolation)" uid
    # Inside bats, PATH leads to its inner program, which needs the outer one's settings.
    run "$docker" env -i PATH="${PATH//"$BATS_LIBEXEC:"/}" bats --tap "$BATS_TEST_DIRNAME/referee-cases.bats"
    same "$(grep -v '^ok' <<<"$output")" "1..$(grep -c '^@test' "$BATS_TEST_DIRNAME/referee-cases.bats")"
}
