// Files are written whole or not at all, and special outputs are written through.
#include <fcntl.h>
#include <latjit/io/output_file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <set>
#include <vector>

#include "support.h"

using namespace latjit;
using namespace latjit::test;
namespace fs = std::filesystem;

TEST_CASE("a file is created, then replaced with its permissions kept") {
  const Scratch scratch;
  const std::string path = scratch.path(std::string(255, 'n'));
  checkWritable(path);
  CHECK(scratch.entries() == 0);
  writeWholeFile(path, "a longer text");
  fs::permissions(path, fs::perms{0640});
  checkWritable(path);
  CHECK(contentsOf(path) == "a longer text");
  writeWholeFile(path, "short");
  CHECK(contentsOf(path) == "short");
  CHECK(fs::status(path).permissions() == fs::perms{0640});
  CHECK(scratch.entries() == 1);
}

TEST_CASE("a write that runs out of room leaves the old file and nothing else") {
  const Scratch scratch;
  const std::string path = scratch.write("old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string message = ERROR_OF(writeWholeFile(path, std::string(5000, 'x')));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  CHECK_HAS(message, path + ": cannot write the file");
  CHECK_HAS(message, "free some space");
  CHECK(contentsOf(path) == "old");
  CHECK(scratch.entries() == 1);
}

TEST_CASE("symbolic links are followed, dangling or not") {
  const Scratch scratch;
  fs::create_directory(scratch.path("sub"));
  fs::create_symlink("../target", scratch.path("sub/inner"));
  fs::create_symlink("sub/inner", scratch.path("outer"));
  for (const std::string text : {"first", "second"}) {
    writeWholeFile(scratch.path("outer"), text);
    CHECK(fs::is_symlink(scratch.path("outer")));
    CHECK(contentsOf(scratch.path("target")) == text);
  }
}

TEST_CASE("an open descriptor is continued, as /dev/stdout is when it goes to a log") {
  const Scratch scratch;
  const std::string log = scratch.write("");
  const int descriptor = open(log.c_str(), O_WRONLY);
  const std::string path = "/dev/fd/" + std::to_string(descriptor);
  CHECK(write(descriptor, "a", 1) == 1);
  checkWritable(path);
  writeWholeFile(path, "b");
  CHECK(write(descriptor, "c", 1) == 1);
  close(descriptor);
  CHECK(contentsOf(log) == "abc");
  CHECK_HAS(ERROR_OF(checkWritable(path)), "cannot write");
}

TEST_CASE("a named pipe is written through") {
  const Scratch scratch;
  const std::string path = scratch.path("fifo");
  REQUIRE(mkfifo(path.c_str(), 0600) == 0);
  checkWritable(path);
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  writeWholeFile(path, "text");
  std::string got(4, ' ');
  CHECK(read(reader, got.data(), got.size()) == 4);
  close(reader);
  CHECK(got == "text");
  CHECK(fs::is_fifo(path));
}

TEST_CASE("the early check refuses what the write would refuse") {
  const Scratch scratch;
  fs::create_symlink("loop", scratch.path("loop"));
  const std::string readOnly = scratch.write("old");
  fs::permissions(readOnly, fs::perms{0444});
  std::vector<std::pair<std::string, std::string>> cases = {
      {scratch.path("absent/out.xml"), "create its folder"},
      {scratch.path("absent/"), "create its folder"},
      {scratch.path(""), "name a file"},
      {scratch.path("loop"), "symbolic links"},
      {scratch.path("file/out.xml"), "Not a directory"},
      {"", "is empty"}};
  if (geteuid() != 0) cases.emplace_back(readOnly, "must be writable");
  for (const auto& entry : cases) {
    CHECK_HAS(ERROR_OF(checkWritable(entry.first)), entry.second);
    CHECK(ERROR_OF(checkWritable(entry.first)) == ERROR_OF(writeWholeFile(entry.first, "x")));
  }
}

TEST_CASE("a kept file does not replace one that came while it was written") {
  const Scratch scratch;
  const std::string path = scratch.path("file");
  for (const bool replaces : {false, true}) {
    fs::remove(path);
    const auto write = [&](const std::string& temporary) {
      writeWholeFile(temporary, "mine");
      scratch.write("theirs");
    };
    keepFile(path, write, [&] { return replaces; });
    CHECK(contentsOf(path) == (replaces ? "mine" : "theirs"));
    CHECK(scratch.entries() == 1);
  }
  checkNotReplaced(scratch.path("./file"));
  fs::rename(scratch.write("ours", "other"), path);
  CHECK_HAS(ERROR_OF(checkNotReplaced(path)), "replaced it");
}

TEST_CASE("temporary names are never used twice, and those of dead writers are removed") {
  const Scratch scratch;
  std::set<std::string> names;
  for (int i = 0; i < 3; ++i) {
    const auto note = [&](const std::string& name) { names.insert(fs::path(name).filename()); };
    keepFile(scratch.path("file"), note, [] { return true; });
  }
  REQUIRE(names.size() == 3);

  const pid_t child = fork();
  if (child == 0) _exit(0);
  waitpid(child, nullptr, 0);
  const std::string live = *names.begin(), own = '-' + std::to_string(getpid()) + '-';
  const std::string dead =
      std::string(live).replace(live.find(own), own.size(), '-' + std::to_string(child) + '-');
  const Scratch other;
  const std::string remote = ".latjit-0123456789abcdef-1-2.part", old = ".latjit-7-0.part";
  for (const std::string& name : {live, dead, remote, old}) other.write("", name);
  fs::last_write_time(other.path(old), fs::file_time_type::clock::now() - std::chrono::days(31));
  writeWholeFile(other.path("file"), "text");
  CHECK(fs::exists(other.path(live)));
  CHECK(fs::exists(other.path(remote)));
  CHECK(other.entries() == 3);
}
