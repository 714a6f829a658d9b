#!/usr/bin/env bash
# The README's two commands work for an ordinary user with sudo, in a clone of HEAD, on a minimal Debian that has never
# built anything. It needs root, and makes that system in the folder "debian", within the current one, where it stays
# after a failure. DEBIAN_SUITE and DEBIAN_MIRROR go to debootstrap.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

system=$PWD/debian

# as_user COMMAND: the mounts, and whatever the command leaves running, end with its namespaces.
# shellcheck disable=SC2016
as_user() {
    unshare --mount --pid --fork --kill-child bash -ec '
        mount -t proc proc "$1/proc"
        mount -t sysfs -o ro sysfs "$1/sys"
        mount -t tmpfs tmpfs "$1/dev/shm"
        mount -t devpts -o newinstance,ptmxmode=666 devpts "$1/dev/pts"
        chroot "$1" runuser --login user -w http_proxy -c "cd lumina && $2"' - "$system" "$1"
}

((EUID == 0)) || die 'debootstrap and chroot need root'
mapfile -t commands < <(sed -n 's|^\(contrib/quickstart [a-z]*\) *#.*|\1|p' "$root/README.md")
[[ ${commands[*]} == 'contrib/quickstart run contrib/quickstart check' ]] ||
    die "the README's commands are now: ${commands[*]}"

logged debootstrap.log debootstrap --variant=minbase --include=sudo "${DEBIAN_SUITE:-bookworm}" "$system" \
    ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"}
cp /etc/hosts "$system/etc"
# No package may start a server, and a new system has no package lists.
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$system/usr/sbin/policy-rc.d"
find "$system/var/lib/apt/lists" -type f -delete
chroot "$system" useradd --create-home --shell /bin/bash user
echo 'user ALL=(ALL) NOPASSWD: ALL' >"$system/etc/sudoers.d/user"
git clone -q "file://$root" "$system/home/user/lumina"
chroot "$system" chown -R user: /home/user

logged run.log as_user "${commands[0]}"
[[ $(head -c 4 "$system/home/user/lumina/build/islands.png") == $'\x89PNG' ]] || die 'the demo took no picture'
! grep ' driver  *no ' run.log || die 'quickstart did not install what that driver needs'
tail -n 1 run.log

logged check.log as_user "${commands[1]}"
summarize check.log
rm -rf --one-file-system "$system"
