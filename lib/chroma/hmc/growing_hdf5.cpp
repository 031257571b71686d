#include "hmc/growing_hdf5.h"

#include <latjit/io/output_file.h>
#include <latjit/ranks.h>
#include <unistd.h>

#include <utility>

namespace latjit::detail::chroma {

GrowingHdf5::~GrowingHdf5() {
  if (shown_ && shown_->isAt(path_)) unlink(twin_.c_str());
}

void GrowingHdf5::start() {
  if (path_.empty()) return;
  Ranks::onFirst([&] {
    const std::filesystem::path file = followLinks(path_);
    path_ = file;
    // Fixed names, so that the next job takes over what a killed one leaves.
    twin_ = file.parent_path() / ("next-" + file.filename().string() + ".latjit");
    passing_ = twin_ + "-old";
    const auto writeEmpty = [](const std::string& name) { Hdf5Writer(name).commit(); };
    keepFile(path_, writeEmpty, [&]() -> bool { failAsShared(path_); });
    shown_ = std::make_unique<HeldFile>(path_, HeldFile::Age::Existing);
    unlink(passing_.c_str());
    writeEmpty(twin_);
    file_.emplace(twin_, Hdf5Writer::InPlace());
  });
}

void GrowingHdf5::sync(double seconds) {
  if (path_.empty()) return;
  Ranks::onFirst([&] {
    shown_->requireAt(path_);
    if (unshown_.empty() || sinceShown_.seconds() < seconds) return;
    exchangeTwins();
    file_.emplace(twin_, Hdf5Writer::InPlace());
    for (const auto& [group, results] : std::exchange(unshown_, {}))
      Hdf5Results::store(group, results);
    sinceShown_ = {};
  });
}

std::string GrowingHdf5::salvage() {
  if (!shown_ || !shown_->isAt(path_)) return {};
  std::string partly = ", and those up to the last checkpoint in " + path_;
  if (!file_) return partly;
  try {
    markAsFailed();
    exchangeTwins();
  } catch (const Error&) {
    return partly;
  }
  return " and " + path_;
}

void GrowingHdf5::store(const std::string& group, const ResultNode& results) {
  Hdf5Results::store(group, results);
  unshown_.emplace_back(group, results);
}

void GrowingHdf5::exchangeTwins() {
  namespace fs = std::filesystem;
  file_->commit();
  auto newer = std::make_unique<HeldFile>(twin_, HeldFile::Age::Existing);
  newer->sync(twin_);
  shown_->requireAt(path_);
  std::error_code fault;
  fs::create_hard_link(path_, passing_, fault);
  if (fault) fs::copy_file(path_, passing_, fault);  // on a file system without such links
  if (!fault) fs::rename(twin_, path_, fault);
  if (!fault) {
    shown_ = std::move(newer);
    fs::rename(passing_, twin_, fault);
  }
  if (fault) failToExtend(path_, fault.value());
  shown_->sync(path_);
}

}  // namespace latjit::detail::chroma
