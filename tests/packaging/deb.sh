#!/usr/bin/env bash
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

cpack --config "$BUILD/CPackConfig.cmake" -B .
[[ $(dpkg-deb --field carom_*.deb Depends) == *libsleef* ]]
# A test must not change the system, so apt only resolves the dependencies.
apt-get install --simulate ./carom_*.deb
dpkg-deb --extract carom_*.deb root
check_prefix "$PWD/root/usr"
