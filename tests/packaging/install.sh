#!/usr/bin/env bash
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

cmake --install "$BUILD" --prefix first-place
mv first-place "another place"
check_prefix "$PWD/another place"
