# shellcheck shell=bash
# Moves to an empty folder, and defines the checks. CMake sets SOURCE, BUILD and PYTHON.
set -euxo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH

# The script holds its results against the published ones, and fails if one is missed.
check_program() {
  "$1" script c12 -o from-program
  "$1" replay from-program
  [[ $("$1" run ball beta=0 --until 2 --columns events) == $'events\n1' ]]
}

check_python() {
  "$1" - "$scratch" <<'END'
import importlib.resources, sys
import carom

assert carom.__file__.startswith(sys.argv[1]), carom.__file__
assert carom.script("c12", "from-python").ok
assert carom.load("chain").sweep(e=[0.2, 1])["collisions"].tolist() == [13, 3]
assert carom.load("ball").run(beta=0, until=2)["events"] == 1
assert all((importlib.resources.files(carom) / name).is_file() for name in ["py.typed", "_core.pyi"])
END
}

# Builds the user's project in the folder $1, with the options after it.
check_library() {
  cmake -S "$SOURCE/tests/packaging/user" -B "$1" -G Ninja "${@:2}"
  cmake --build "$1" --parallel "$(nproc)"
  [[ $("$1/sweep") == 'e = 0.2: 13 collisions'* ]]
  [[ $("$1/bouncing_balls") == 't = 1: ball 0 leaves at 5'* ]]
}

check_prefix() {
  check_program "$1/bin/carom"
  PYTHONPATH=$1/lib/python3/dist-packages check_python "$PYTHON"
  check_library user -D "CMAKE_PREFIX_PATH=$1"
  if grep -rF "$SOURCE" "$1"/lib*/cmake; then exit 1; fi
}
