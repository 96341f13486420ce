#!/usr/bin/env bash
# Runs the README's two commands on the last commit, in a minimal Debian 12 that has only sudo added,
# as an ordinary user. Of this machine it takes only what is needed to reach the registries.
set -euo pipefail

root=$(realpath -m "${1:?Usage: fresh_debian.sh FOLDER}")
checkout=$(git -C "$(dirname "${BASH_SOURCE[0]}")" rev-parse --show-toplevel)
user=newcomer
home=/home/$user

make_root() {
    debootstrap --variant=minbase --include=sudo bookworm "$root" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"}
    rm -f "$root"/var/lib/apt/lists/*_{Packages,InRelease} "$root"/var/cache/apt/archives/*.deb
    echo "127.0.0.1 localhost $HOSTNAME" >"$root/etc/hosts"
    # The network is this machine's, so no package may start its service.
    install -m 755 /dev/stdin "$root/usr/sbin/policy-rc.d" <<<$'#!/bin/sh\nexit 101'
    if [[ -d /usr/local/share/ca-certificates ]]; then
        cp -rL /usr/local/share/ca-certificates "$root/usr/local/share/"
    fi
}

add_user() {
    chroot "$root" useradd --create-home --shell /bin/bash "$user"
    install -m 440 /dev/stdin "$root/etc/sudoers.d/$user" <<END
Defaults env_keep += "http_proxy https_proxy no_proxy"
$user ALL=(ALL) NOPASSWD: ALL
END
    git clone --quiet --no-local "$checkout" "$root$home/racklens"
    chroot "$root" chown -R "$user:" "$home"
}

# enter COMMAND: with processes and mounts of its own, which end with it. It pivots, since the kernel
# gives no user namespace to a process in a chroot, and some tests need one.
enter() {
    local name settings=("HOME=$home" PATH=/usr/local/bin:/usr/bin:/bin)
    for name in {http,https,no}_proxy PIP_{CERT,INDEX_URL} npm_config_registry NODE_EXTRA_CA_CERTS; do
        [[ -z ${!name:-} ]] || settings+=("$name=${!name}")
    done
    # shellcheck disable=SC2016 # the inner shell expands them
    unshare --mount --pid --fork --kill-child bash -ec '
        mount --bind "$0" "$0"
        cd "$0"
        mount -t proc proc proc
        mount --rbind /sys sys
        mount --rbind /dev dev
        mount -t tmpfs tmpfs dev/shm
        pivot_root . .
        hash -r
        umount --lazy .
        "$@"' "$root" setpriv --reuid "$user" --regid "$user" --init-groups \
        env -i -C "$home/racklens" "${settings[@]}" bash -ec "$1" </dev/null
}

if ((EUID != 0)) || [[ -e $root ]]; then
    echo "fresh_debian.sh: run this as root, on a folder that does not exist yet" >&2
    exit 2
fi
make_root
add_user
enter "$(awk '/^```/ && inside { exit } inside; /^```sh/ { inside = 1 }' "$root$home/racklens/README.md")"
