// Shell lines for tests that stop a study halfway, or spread it over ranks.
#pragma once

#include <string>

namespace carom::test {

/// `study` takes a second or so on one thread, and some of its runs fail. `results FOLDER COMMAND`
/// runs in the folder and keeps the status and all that is printed there. `stop SIGNAL COMMAND`
/// does the same in `b`, and signals once the command has saved something new.
inline const std::string long_study = R"sh(
  study=(sample chain 'e=normal(0.9,0.06)' -n 12000 --digits 20 --quiet)
  results() { (mkdir -p "$1"; cd "$1"; shift; "$@" >out 2>err; echo $? >status); }
  states() { find . -name '*.state' -exec cat {} + | cksum; }
  await_save() {
    local before=$1
    while [[ $(states) == "$before" ]] && kill -0 $!; do sleep 0.01; done
    sleep 0.02
  }
  stop() {
    (mkdir -p b; cd b; signal=$1; shift; before=$(states)
     "$@" >out 2>err &
     await_save "$before"; kill -"$signal" $!; wait $!; echo -n "$? ") 2>/dev/null
  }
)sh";

}  // namespace carom::test
