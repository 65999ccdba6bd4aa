#!/usr/bin/env bash
# Installs those of the named Debian packages that are missing, so that no service starts, now or at the next boot.
set -eu
[ "$(id -u)" = 0 ] || { echo "The tests that need these servers run only as root." >&2 && exit 2; }

units=()
for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ] || continue
    case $package in
    openssh-server) units+=(ssh.service ssh.socket) ;;
    slurmctld | slurmd | munge) units+=("$package.service") ;;
    esac
done
# A masked unit is never started. `systemctl unmask` takes this back.
mkdir -p /etc/systemd/system
for unit in "${units[@]}"; do
    [ -e "/etc/systemd/system/$unit" ] || { ln -s /dev/null "/etc/systemd/system/$unit" && echo "Masked $unit." >&2; }
done
# Without systemd, policy-rc.d decides.
if [ ${#units[@]} -gt 0 ] && [ ! -e /usr/sbin/policy-rc.d ]; then
    trap 'rm /usr/sbin/policy-rc.d' EXIT
    install /dev/stdin /usr/sbin/policy-rc.d <<<$'#!/bin/sh\nexit 101'
fi
"$(dirname "$0")/../../pipeline/base/deps.sh" "$@"
