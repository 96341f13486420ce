#!/usr/bin/env bash
# emulate_avx512.sh PATHS_TEST: runs that program under Debian's kernel, on a Skylake-X that Bochs
# emulates. Fails unless it passes with no path left out. Build it without sanitizers.
#
# Needs Debian's bochs, bochs-term, bochsbios, vgabios and genisoimage. The machine has no network,
# and its screen is a terminal that nobody reads.
set -euo pipefail

most_cpu_s=900
guest=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")/.deps/guest

die() {
    printf 'emulate_avx512.sh: %s\n' "$*" >&2
    exit 1
}

# Installed, these would change how this machine boots, so they are only unpacked.
fetch_guest() {
    local staging=$work/guest kernel archive
    kernel=$(apt-cache depends linux-image-cloud-amd64 | sed -n 's/^ *Depends: //p') ||
        die "apt knows no linux-image-cloud-amd64; run apt-get update"
    mkdir "$staging"
    (cd "$staging" && apt-get download -qq -o APT::Sandbox::User=root \
        "$kernel" busybox-static isolinux syslinux-common) || die "could not download $kernel"
    for archive in "$staging"/*.deb; do
        dpkg-deb -x "$archive" "$staging"
    done
    mkdir -p "$guest"
    cp "$staging"/{bin/busybox,usr/lib/ISOLINUX/isolinux.bin} \
        "$staging/usr/lib/syslinux/modules/bios/ldlinux.c32" "$guest"
    cp "$staging"/boot/vmlinuz-* "$guest/vmlinuz.partial"
    mv "$guest/vmlinuz.partial" "$guest/vmlinuz"
}

# make_initramfs PROGRAM
make_initramfs() {
    mkdir root
    cp "$1" root/test
    cp "$guest/busybox" root
    ldd "$1" | grep -o '/[^ ]*' | xargs cp --dereference --parents --target-directory root
    # Setting the terminal waits for it to drain.
    install /dev/stdin root/init <<'END'
#!/busybox sh
/test
echo "exit status $?"
/busybox stty sane
/busybox poweroff -f
END
    (cd root && find . | "$guest/busybox" cpio -o -H newc 2>/dev/null)
}

# make_disc PROGRAM
make_disc() {
    mkdir disc
    cp "$guest"/{vmlinuz,isolinux.bin,ldlinux.c32} disc
    make_initramfs "$1" >disc/initrd
    # Bochs 2.7 misstates the size of a compacted XSAVE area, for which Linux would turn AVX off.
    cat >disc/isolinux.cfg <<'END'
default vmlinuz initrd=initrd console=ttyS0,115200 quiet panic=-1 reboot=triple clearcpuid=xsaves,xsavec mitigations=off nokaslr cryptomgr.notests
END
    genisoimage -quiet -o disc.iso -b isolinux.bin -no-emul-boot -boot-load-size 4 \
        -boot-info-table disc
}

# Bochs exits with 1 however the machine stops. Debian's starts in its debugger.
boot() {
    cat >bochsrc <<'END'
cpu: model=corei7_skylake_x, ips=200000000, reset_on_triple_fault=0
memory: guest=256, host=256
romimage: file=/usr/share/bochs/BIOS-bochs-latest, options=fastboot
vgaromimage: file=/usr/share/vgabios/vgabios.bin
ata0-master: type=cdrom, path=disc.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=console
display_library: term
speaker: enabled=0
sound: driver=dummy
panic: action=fatal
END
    touch console
    (ulimit -t "$most_cpu_s" && TERM=vt100 exec bochs -f bochsrc <<<continue &>bochs.log) || true
}

[[ $# == 1 && -x $1 ]] || die "give it the built paths_test"
program=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

[[ -f $guest/vmlinuz ]] || fetch_guest
make_disc "$program"
boot
tr -d '\r' <console | tee said
grep -q '^exit status' said || die "the test did not finish. Bochs said:"$'\n'"$(tail bochs.log)"
! grep -q '^not tested' said || die "a path was left out"
grep -qx 'exit status 0' said || die "the test failed"
