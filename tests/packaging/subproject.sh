#!/usr/bin/env bash
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

# The build folder is kept, to compile only what has changed.
check_library "$BUILD/subproject" -D "CAROM_SOURCE=$SOURCE"
