#!/usr/bin/env bash
# Make a stand-in for the Dockerfile's base image, on a Debian machine that cannot pull images.
# It needs root, debootstrap and buildah. MIRROR overrides the mirror that apt is set to use.
set -euo pipefail
release=bookworm # whose Python is the Dockerfile's
mirror=${MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
buildah() { command buildah --storage-driver vfs "$@"; }

container=$(buildah from scratch)
trap 'buildah rm "$container" >/dev/null' EXIT
root=$(buildah mount "$container")
debootstrap --variant=minbase --include=python3-venv,ca-certificates "$release" "$root" "$mirror"
chroot "$root" python3 -m venv /usr/local
chroot "$root" apt-get clean
# pip in the image trusts the certificates that this machine trusts.
certificates=/etc/ssl/certs/ca-certificates.crt
cp "$certificates" "$root$certificates"
buildah config --env PIP_CERT="$certificates" --env LANG=C.UTF-8 \
    --env PATH=/usr/local/bin:/usr/sbin:/usr/bin "$container"
buildah commit --format docker "$container" localhost/omegalens-base
