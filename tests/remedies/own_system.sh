#!/usr/bin/env bash
# Usage: unshare -rm own_system.sh COMMAND...
# Runs the command over writable copies of /usr, /etc and /var, so that it may install and remove Debian's packages.
set -euo pipefail
[[ $(readlink /proc/self/ns/mnt) != "$OUTER_MOUNTS" ]]
for directory in usr etc var; do
  layer=$SCRATCH/system/$directory
  mkdir -p "$layer"/{upper,work}
  mount -t overlay -o "userxattr,lowerdir=/$directory,upperdir=$layer/upper,workdir=$layer/work" overlay "/$directory"
done
mount -t tmpfs none /run
# apt's own user does not exist in the namespace, and its directories cannot be written.
for directory in /var/lib/apt/lists /var/cache/apt /var/log/apt; do mount -t tmpfs none $directory; done
cat >/etc/apt/apt.conf.d/zz-own-system <<'END'
APT::Sandbox::User "root";
APT::Get::Assume-Yes "true";
APT::Install-Recommends "false";
DPkg::Use-Pty "false";
END
# shellcheck disable=SC2016 # apt fills in the fields
apt-get indextargets --no-release-info --format 'deb $(REPO_URI) $(RELEASE) main' | grep ' bookworm' | sort -u >"$SCRATCH/sources.list"
rm -f /etc/apt/sources.list.d/*
mv "$SCRATCH/sources.list" /etc/apt/sources.list
OWN_SYSTEM=1 DEBIAN_FRONTEND=noninteractive exec "$@"
