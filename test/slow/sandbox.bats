#!/usr/bin/env bats
# Each test runs in every mode that this account can show. Root shows all, and bubblewrap as a plain user too.
# The scripts in single quotes are for the shell inside, and bats sets $output anew in each function.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
load ../helpers

# A tree of its own, which a plain user can run from, with a secret in it.
setup() {
    place=$(mktemp -d)
    chmod 755 "$place"
    mkdir -p "$place"/bench/{playground-base,kernels,.build/libexec}
    cp "$ROOT"/.build/test/{confine,no-namespaces} "$ROOT/test/sandbox/socket.pl" "$place/bench/.build"
    cp "$ROOT/.build/libexec/warden" "$place/bench/.build/libexec"
    echo secret >"$place/bench/kernels/best.c"
    chmod -R a+rX "$place/bench"
    started=()
}

teardown() {
    kill -KILL "${started[@]}" 2>/dev/null || true
    cd / && rm -rf "$place"
}

as_plain_user=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# in_each_mode FUNCTION: calls it in a fresh folder that holds own/, with $mode and the command ${confine[@]}.
in_each_mode() {
    local modes=(bubblewrap) programs=$place/bench/.build
    [ "$EUID" != 0 ] || modes+=(plain-user uid+landlock uid)
    for mode in "${modes[@]}"; do
        case $mode in
        bubblewrap) outside=() ;;
        plain-user) outside=("${as_plain_user[@]}") ;;
        uid+landlock) outside=("$programs/no-namespaces") ;;
        uid) outside=("$programs/no-namespaces" --no-landlock) ;;
        esac
        # The machine itself may lack namespaces or Landlock.
        [ "$("${outside[@]}" "$programs/confine")" = "${mode/plain-user/bubblewrap}" ] || continue
        echo "mode: $mode"
        mkdir -p "$place/$mode/own"
        cd "$place/$mode" || return
        [ "$mode" != plain-user ] || chown -R 65534:65534 .
        confine=("${outside[@]}" "$programs/confine" --folder own)
        "$1"
        tried=1
    done
    [ "$tried" ]
}

# await CONDITION...
await() {
    for _ in {1..500}; do
        "$@" && return
        sleep 0.01
    done
    echo "never true: $*" >&2
    return 1
}

# A word by which pgrep finds this test's processes, and no others.
mark() {
    echo "3000.$BASHPID$RANDOM"
}

running() {
    [ "$(pgrep -cfx "sleep $1")" = "$2" ]
}

@test "some mode works here, and root gets a separate user when namespaces are denied" {
    run -0 "$ROOT/.build/test/confine"
    [[ $output =~ ^(bubblewrap|uid\+landlock|uid)$ ]]
    [ "$EUID" = 0 ] || return 0
    run -0 "$ROOT/.build/test/no-namespaces" --no-landlock "$ROOT/.build/test/confine"
    same "$output" uid
}

@test "where no mode works, the refusal says how to mend it" {
    local user=()
    [ "$EUID" != 0 ] || user=("${as_plain_user[@]}")
    refuses "run as root" "${user[@]}" "$place"/bench/.build/{no-namespaces,confine} -- true
    contains "$stderr" "apparmor_restrict_unprivileged_userns"
}

basics() {
    SECRET=1 run -7 "${confine[@]}" --env ADDED=2 -- sh -c \
        'echo "$PWD ${SECRET-none} $ADDED"; [ "$(id -u)" != 0 ] && mkdir d && echo x >d/f && touch "$TMPDIR/t" && exit 7'
    same "$output" "$PWD/own none 2"
    same "$(stat -c %u:%g own own/d own/d/f | uniq)" "$(stat -c %u:%g .)"
    run -139 "${confine[@]}" -- sh -c 'kill -SEGV $$'
    run -0 "${confine[@]}" -- sh -c 'exec ls /proc/self/fd' 9</dev/null
    same "${lines[*]}" "0 1 2 3"
    refuses "nonesuch" "${confine[@]}" -- nonesuch
    refuses "absent" "${confine[@]}" --read absent -- true
}

@test "a command gets its folder, another user, a clean environment and no descriptors; its status comes back" {
    in_each_mode basics
}

files() {
    mkdir -p private/shown/veiled results
    echo secret | tee private/diary private/shown/veiled/f private/shown/veiled.txt results/f >/dev/null
    echo public >private/shown/f
    ln -s private/shown link
    [ "$mode" != plain-user ] || chown -R 65534 .
    chmod 700 private
    local before view=(--read link --hide private/shown/veiled --hide private/shown/veiled.txt --hide results)
    before=$(ls -lRd private private/* private/*/* results ../bench)
    run -0 "${confine[@]}" "${view[@]}" -- cat "$PWD/link/f"
    same "$output" public
    run "${confine[@]}" "${view[@]}" -- sh -c 'cat "$@"; ls "${1%/*}"' - "$place/bench/kernels/best.c" \
        "$PWD"/{private/diary,link/veiled/f,link/veiled.txt,results/f} /etc/shadow
    [[ $output != *secret* && $output != *root:* && ${lines[-1]} != best.c ]]
    for target in "$PWD/link/f" "$PWD/link/new" /usr/new /etc/passwd; do
        run -1 "${confine[@]}" "${view[@]}" -- sh -c 'test -w "$1" || test -w "${1%/*}"' - "$target"
    done
    same "$(ls -lRd private private/* private/*/* results ../bench)" "$before"
}

@test "it reads what it is shown, and neither the user's files, the results nor kernels/" {
    in_each_mode files
}

bench_inside_the_view() {
    run "${confine[@]}" --read "$place" -- cat "$place/bench/kernels/best.c"
    [[ $status = 1 && $output != secret ]]
    run -0 "${confine[@]}" --read "$place" --read "$place/bench/.build" -- ls "$place/bench/.build/libexec"
    run -1 "${confine[@]}" --read "$place" --read "$place/bench/.build" -- cat "$place/bench/kernels/best.c"
}

@test "the bench's own tree stays hidden inside a visible folder, but for what is named" {
    in_each_mode bench_inside_the_view
}

libraries() {
    local library
    library=$(realpath "$(gcc -print-file-name=libopenblas.so)")
    run -0 "${confine[@]}" --libraries -- cmp -n 4 "$library" /bin/sh
    [ "$mode" = uid ] || run -2 "${confine[@]}" -- cmp -n 4 "$library" /bin/sh
}

@test "GEMM libraries are hidden unless asked for" {
    in_each_mode libraries
}

network() {
    mkdir -m 700 door
    [ "$mode" != plain-user ] || chown 65534 door
    "${outside[@]}" perl "$place/bench/.build/socket.pl" serve "$PWD/door/socket" >path 3>&- &
    started+=($!)
    await test -s path
    cp "$place/bench/.build/socket.pl" own
    run -0 "${confine[@]}" --read door -- perl socket.pl call "$PWD/door/socket"
    same "$output" hello
    run ! "${confine[@]}" -- perl socket.pl call "$PWD/door/socket"

    run ! "${confine[@]}" -- perl socket.pl call "$outer"
    run ! "${confine[@]}" --port "$free" -- perl socket.pl call "$outer"
    run ! "${confine[@]}" --port "$free" -- perl socket.pl call "$outer" "$free"
    run -0 "${confine[@]}" --port "$free" --timeout 20 -- bash -c \
        'read -r port < <(perl socket.pl serve "$1") && perl socket.pl call "$port"' - "$free"
    same "$output" hello
}

@test "it reaches a socket that it is shown and its own port, and no other" {
    perl "$ROOT/test/sandbox/socket.pl" serve 0 >"$place/outer" 3>&- &
    started+=($!)
    perl "$ROOT/test/sandbox/socket.pl" serve 0 >"$place/free" 3>&- &
    await test -s "$place/outer" -a -s "$place/free"
    kill $!
    outer=$(cat "$place/outer") free=$(cat "$place/free")
    same "$(perl "$ROOT/test/sandbox/socket.pl" call "$outer")" hello
    in_each_mode network
}

limits() {
    run -137 "${confine[@]}" --memory 32 --timeout 20 -- perl -e '$x = "x" x 40e6; sleep 30'
    contains "$output" "used more than 32 MiB of memory"
    run -137 "${confine[@]}" --memory 64 --timeout 20 -- perl -e 'fork; fork; $n = 20e6; $x = "x" x $n; sleep 30'
    run -153 "${confine[@]}" --file 1 -- sh -c 'exec head -c 2000000 /dev/zero >big'
    same "$(stat -c %s own/big)" 1048576
    # Where the kernel does not refuse the forks, the warden ends the sandbox.
    run "${confine[@]}" --processes 8 --timeout 20 -- perl -e 'for (1..40) { $p = fork // exit 5; $p or sleep 30, exit } sleep 30'
    [[ $status = 5 || $output == *"more than 8 processes"* ]]
    run -0 "${confine[@]}" --processes 8 --memory 64 -- sh -c 'sleep 0.1 | cat | cat'
    [[ $mode == uid* ]] ||
        run -137 "${confine[@]}" --memory 32 --timeout 20 -- sh -c 'head -c 40000000 /dev/zero >/dev/shm/f; sleep 30'
}

@test "memory, files and processes are limited" {
    in_each_mode limits
}

endings() {
    local word
    word=$(mark)
    local brood='setsid sleep "$1" & (sleep "$1" &); trap "" TERM; sleep "$2"'
    run -0 "${confine[@]}" -- sh -c "$brood" - "$word" 0.05
    running "$word" 0
    run -124 "${confine[@]}" --timeout 0.05 -- sh -c "$brood" - "$word" "$word"
    running "$word" 0

    # One that keeps changing its process id, by forking and exiting, must not outrun the warden.
    run -124 "${confine[@]}" --timeout 0.2 --processes 500 -- \
        perl -e 'fork and sleep 30; open F, ">hops"; while (time < $^T + 20) { fork and exit; syswrite F, "x" }'
    local hops
    hops=$(stat -c %s own/hops)
    sleep 0.05
    [[ $hops -gt 0 && $hops = $(stat -c %s own/hops) ]]

    "${confine[@]}" -- sh -c 'echo "$TMPDIR" >temporary;'"$brood" - "$word" "$word" 3>&- &
    started+=($!)
    await running "$word" 3
    kill -KILL $!
    await running "$word" 0
    await owned_as_before
    [[ $mode != uid* || ! -e $(cat own/temporary) ]]
}

owned_as_before() {
    [ "$(stat -c %u own own/temporary | uniq)" = "$(stat -c %u .)" ]
}

@test "nothing is left when the command ends, when time is up, or when the caller is killed" {
    in_each_mode endings
}

signals() {
    local ticker='for i in 1 2 3; do (while [ ! -e stop ]; do echo >>ticks; env true; done) & done; wait'
    local frozen='a=$(wc -l <own/ticks); sleep 0.1; echo $(($(wc -l <own/ticks) - a)); touch own/stop'
    run -0 "${confine[@]}" --timeout 20 --on-line --freeze "$frozen" -- sh -c "$ticker" < <(await test -s own/ticks)
    same "$output" 0
    run -3 "${confine[@]}" --timeout 20 --on-line --signal 15 -- \
        sh -c 'trap "sleep 0.05; exit 3" TERM; touch ready; sleep 30 & wait' < <(await test -e own/ready)
}

@test "SIGSTOP freezes all inside, and SIGTERM lets the command end in its own way" {
    in_each_mode signals
}

neighbours() {
    local word
    word=$(mark)
    mkdir other
    [ "$mode" != plain-user ] || chown 65534 other
    "${confine[@]}" --folder other -- sh -c \
        'echo secret | tee note >"$TMPDIR/note"; echo "$TMPDIR" >temporary; exec sleep "$1"' - "$word" 3>&- &
    started+=($!)
    await running "$word" 1
    local pid
    pid=$(pgrep -fx "sleep $word")
    run "${confine[@]}" -- sh -c 'cat "$1/note" "$2/note" "/proc/$3/cwd/note"; kill -0 "$3" || kill -0 "$4"' - \
        "$PWD/other" "$(cat other/temporary)" "$pid" $!
    [[ $status != 0 && $output != *secret* ]]

    # A second sandbox on the same folder shares it, and does not take it from the first.
    local owner
    owner=$(stat -c %u other)
    run -0 "${confine[@]}" --folder other -- sh -c 'echo more >>note'
    same "$(stat -c %u other other/note | uniq)" "$owner"
    running "$word" 1
    kill $!
    await running "$word" 0
}

@test "two sandboxes are kept apart, unless they are given the same folder" {
    in_each_mode neighbours
}

linked_files() {
    echo kept >outside.txt
    ln outside.txt own/hard
    ln -s ../outside.txt own/soft
    "${confine[@]}" -- sh -c 'echo changed >>soft; ln -s ../outside.txt made' || true
    [[ $mode != uid* ]] || "${confine[@]}" -- sh -c '! test -O hard'
    same "$(cat outside.txt) $(stat -c %u outside.txt)" "kept $EUID"
}

@test "links in the folder give no hold on files outside it" {
    in_each_mode linked_files
}

finds_nvcc_profile() {
    mkdir etc
    echo 'PATH += parts' >etc/nvcc.profile
    run -0 unshare -m sh -c 'mount -t overlay -o "lowerdir=$PWD/etc:/etc" none /etc && exec "$@"' - \
        "${confine[@]}" -- cat /etc/nvcc.profile
    same "$output" 'PATH += parts'
}

@test "the profile that Debian's nvcc keeps in /etc can be read" {
    unshare -m mount -t overlay -o "lowerdir=$place:/etc" none /etc || skip "cannot mount"
    in_each_mode finds_nvcc_profile
}
