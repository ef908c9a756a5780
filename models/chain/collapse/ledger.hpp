#pragma once

#include <optional>

#include "models/chain/columns.hpp"
#include "models/chain/engine/midway.hpp"

namespace carom::chain {

/// What the collapses of a run say about its count.
///
/// Near its own threshold, a small group takes very long to decide. But its spheres end with one
/// velocity to rounding either way. If a clear collapse follows, the count is
/// infinite either way. So a hasty run leaves the small group open, and waits for that.
class Ledger {
 public:
  /// Speeds below this part of another are as nothing beside it.
  static constexpr double at_rest = 0x1p-26;

  explicit Ledger(bool hasty) : hasty_(hasty) {}

  [[nodiscard]] bool is_hasty() const { return hasty_; }
  void take_time() { hasty_ = false; }
  [[nodiscard]] bool has_collapse() const { return first_.has_value(); }
  /// Whether the count still rests on a group that was left open.
  [[nodiscard]] bool is_open() const {
    return !proved_ && first_ && first_->evidence == Collapse::hasty;
  }

  /// Whether the count would rest on the next collapse.
  [[nodiscard]] bool is_undecided() const { return !proved_ && (!first_ || is_open()); }
  /// That the count is infinite, ahead of any collapse.
  void note_proof() {
    proved_ = true;
    hasty_ = false;
  }

  /// Spheres that an earlier collapse has bonded move by a convention, and so show nothing.
  void add(const Collapse& collapse, bool among_separate_spheres) {
    if (!first_) {
      first_ = collapse;
    } else if (is_open() && among_separate_spheres && collapse.evidence <= Collapse::clear_trial) {
      first_->evidence = Collapse::clear_trial;
    }
  }

  /// The order came into doubt at gap j, between spheres whose speeds had died away.
  void note_doubt_at_rest(SiteIndex j, const Wide& speed) {
    doubt_at_rest_ = j;
    speed_at_doubt_ = speed;
  }
  void note_collision(SiteIndex j, const Wide& speed) {
    struck_since_ =
        struck_since_ || (j == doubt_at_rest_ && speed_at_doubt_ < speed * Wide(at_rest));
  }

  /// Whether the count is infinite however that doubt is settled: a collapse has followed that is
  /// far from its threshold, or that is proved of speeds beside which those in doubt are nothing.
  [[nodiscard]] bool outweighs_doubt() const {
    if (!first_ || !doubt_at_rest_ || first_->evidence > Collapse::clear_trial) return false;
    return first_->evidence == Collapse::clear_trial || struck_since_ ||
           *doubt_at_rest_ < first_->first || *doubt_at_rest_ > first_->last;
  }

  [[nodiscard]] Verdict verdict(bool doubtful) const {
    if (first_ && proved_) return Verdict::proved;
    if (first_ && first_->evidence >= Collapse::clear_trial) return Verdict::presumed;
    if (!doubtful) return first_ ? Verdict::proved : Verdict::exact;
    return (first_ && first_->evidence != Collapse::proof) || outweighs_doubt() ? Verdict::presumed
                                                                                : Verdict::rounded;
  }

 private:
  bool hasty_;
  bool proved_ = false;
  std::optional<Collapse> first_;
  std::optional<SiteIndex> doubt_at_rest_;
  Wide speed_at_doubt_;
  bool struck_since_ = false;
};

}  // namespace carom::chain
