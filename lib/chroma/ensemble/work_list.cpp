#include "ensemble/work_list.h"

#include <algorithm>
#include <set>

#include "lib/io/draft_names.h"

namespace latjit::detail::chroma {

WorkList::WorkList(const std::vector<std::string>& configs, const EnsembleOutputs& outputs)
    : outputs_(outputs) {
  for (const std::string& config : configs) {
    if (outputs.isFinished(config)) {
      finished_.push_back(config);
    } else {
      open_.push_back(config);
    }
  }
}

// Whoever finishes an output gives up its claim only afterwards. So look at the output last.
bool WorkList::tryToTake(std::list<std::string>::iterator config) {
  claim_ = Claim::on(outputs_.xmlOf(*config));
  const bool isTaken = claim_ && !outputs_.isFinished(*config);
  isShared_ |= !isTaken;
  if (!claim_) return false;
  taken_ = *config;
  open_.erase(config);
  if (!isTaken) release(true);
  return isTaken;
}

std::string WorkList::take() {
  const auto guessed = std::ranges::find(open_, guess_);
  if (guessed != open_.end() && tryToTake(guessed)) return taken_;
  for (auto config = open_.begin(); config != open_.end();) {
    if (tryToTake(config++)) return taken_;
  }
  return {};
}

void WorkList::release(bool isFinished) {
  if (isFinished) {
    outputs_.tidy(taken_);
    finished_.push_back(taken_);
  }
  claim_.reset();
}

// Jobs that all read the same field ahead would mostly read it in vain.
const std::string& WorkList::guess() {
  constexpr std::size_t kChoices = 64;
  const std::size_t choices = std::min(open_.size(), isShared_ ? kChoices : 1);
  const auto place = static_cast<std::ptrdiff_t>(choices == 0 ? 0 : chance_() % choices);
  return guess_ = open_.empty() ? "" : *std::next(open_.begin(), place);
}

void WorkList::tidy() const {
  std::set<std::filesystem::path> folders;
  for (const std::string& config : finished_) {
    outputs_.tidy(config);
    folders.insert(std::filesystem::path(outputs_.xmlOf(config)).parent_path() / ".");
  }
  std::ranges::for_each(folders, removeAbandonedDrafts);
}

}  // namespace latjit::detail::chroma
