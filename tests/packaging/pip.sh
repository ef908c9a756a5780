#!/usr/bin/env bash
# This takes the last commit, not the working tree. pip keeps the wheel that it builds from a
# commit, so the library is compiled once.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

tools=$BUILD/wheel-tools/bin
commit=$(git -C "$SOURCE" rev-parse HEAD)
from_git=(--no-index --no-build-isolation --cache-dir "$BUILD/pip-cache" "git+file://$SOURCE@$commit")

"$tools/python" -m venv --system-site-packages with-tools
CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) with-tools/bin/python -m pip install "${from_git[@]}"
check_python with-tools/bin/python
[[ $(with-tools/bin/python -c 'import carom; print(carom.full_version)') == *"${commit:0:10}"* ]]

with-tools/bin/python -m pip wheel --no-deps --wheel-dir dist "${from_git[@]}"
PATH=$tools:$PATH auditwheel repair --wheel-dir wheelhouse dist/carom-*.whl
"$PYTHON" -m venv --system-site-packages plain
plain/bin/python -m pip install --no-index wheelhouse/carom-*manylinux*.whl
check_python plain/bin/python
# The wheel brings every library but those of C and C++.
ldd plain/lib/python*/site-packages/carom/_core.*.so >libraries
if grep '=>' libraries | grep -vF "$scratch" | grep -vE 'lib(c|m|gcc_s|stdc\+\+)\.so'; then exit 1; fi
