#include "models/chain/plain/plain_run.hpp"

#include "models/chain/progress.hpp"

namespace carom::chain {

bool PlainRun::restart(bool same_start) {
  if (!may_be_plain(p_)) return false;
  if (!same_start) {
    start_.read(p_);
    start_.find_shape(p_, shape_);
    fits_ = start_.link_up(shape_);
  }
  const bool plain = chain_.set_laws(p_) && fits_;
  chain_.set_start(start_);
  time_ = 0;
  steps_ = 0;
  left_ = false;
  time_left_ = chain_.time_left(limits_);
  if (plain) next_ = fused<double>([&] { return chain_.next(); });
  return plain;
}

void PlainRun::take_over(std::span<const double> fields) {
  const double* from = fields.data();
  chain_.for_each_field([&](double& field) { field = *from++; });
  left_ = true;
}

inline void PlainRun::collide() {
  next_ = chain_.collide(next_, true);
  if (++steps_ % stretch != 0) return;
  left_ = chain_.end_stretch(true);
  next_ = chain_.next();
  time_left_ = chain_.time_left(limits_);
  if (steps_ % steps_between_reports == 0) report_progress(control_, limits_, chain_.clock, steps_);
}

void PlainRun::step() {
  const auto* link = std::find(shape_.link_of.begin(), shape_.link_of.end(), next_.link);
  const auto j = static_cast<std::size_t>(link - shape_.link_of.begin());
  const bool wall = !shape_.ring && (j == 0 || j == p_.n);
  last_ = {wall ? last_.wall : last_.collision, j, shape_.ring && j == p_.n ? 1 : j + 1};
  const auto pair = [&](const PerGap<double>& values) {
    const auto of = [&](std::size_t s) { return s >= 1 && s <= p_.n ? values[s - 1] : 0; };
    return std::array{of(last_.first), of(last_.last)};
  };
  if (detailed_) {
    look(next_time());
    last_.v_before = pair(end_.v);
  }
  fused<double>([&] { collide(); });
  time_ = larger(time_, chain_.now().value());
  if (!detailed_) return;
  look(time_);
  last_.x = pair(end_.x);
  last_.v = pair(end_.v);
}

void PlainRun::run_on(double most) {
  fused<double>([&] {
    while (chain_.collisions <= most && has_next()) collide();
  });
}

void PlainRun::look(double t) {
  // At the time of an event the state is that just after it, not that at its rounded time.
  const double rest = t == time_ ? 0 : (Time<double>(t) - chain_.stretch_start()) - chain_.elapsed;
  fused<double>([&] { end_.look(t, larger(rest, 0.0)); });
}

const Ending<double>& PlainRun::ending(const Needs& needs) {
  fused<double>([&] { end_.take(limits_, needs); });
  return end_.row;
}

Midway PlainRun::midway() {
  Midway midway{.now = chain_.now(),
                .clock_error = Wide(chain_.clock_error),
                .collisions = static_cast<std::uint64_t>(chain_.collisions),
                .doubtful = chain_.doubts > 0,
                .transfers = {chain_.last_blows * start_.last_reduced_mass}};
  fused<double>([&] { end_.look(midway.now.value(), 0); });
  midway.sites.resize(p_.n + 1);
  for (std::size_t j = 0; j <= p_.n; ++j) {
    Midway::Site& site = midway.sites[j];
    if (j > 0) {
      site.x = end_.x[j - 1];
      site.v = Wide(end_.v[j - 1]);
    }
    site.bonded = j > 0 && j < p_.n && shape_.link_of[j] < 0;
    if (shape_.link_of[j] < 0) continue;
    const auto i = static_cast<std::size_t>(shape_.link_of[j]);
    const Link<double>& link = chain_.links[i];
    site.gap = Wide(link.gap);
    site.rate = Wide(link.rate);
    if (!midway.doubtful) site.errors = {Wide(link.gap_error), Wide(link.rate_error)};
    if (shape_.law != Law::tc) continue;
    site.last_struck = midway.now + -chain_.ages[i].time;
    site.last_struck_error = Wide(chain_.clock_error - chain_.ages[i].error);
  }
  return midway;
}

}  // namespace carom::chain
