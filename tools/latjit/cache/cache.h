// `latjit cache`: looks into, fills, checks and shrinks the kernel cache in QDP_TEMP.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace latjit::cli {

struct CacheListOptions {
  bool json = false;
};

struct CacheShowOptions {
  std::string id;       // any unique prefix
  std::string variant;  // likewise; all if empty
};

struct CacheCompileOptions {
  std::vector<std::string> targets;
  std::string compiler;  // "nvrtc", "llvm" or "" for the default
  std::optional<std::string> lattice;
  std::vector<int> grid;  // if empty, as -geom says
  bool noHalos = false;
  std::optional<std::string> from;
  bool untuned = false;
  int jobs = 0;  // 0 for the default
};

struct CacheVerifyOptions {
  bool json = false;
  bool repair = false;
};

struct CachePruneOptions {
  std::string maxSize;
};

void cacheList(const CacheListOptions& options);
void cacheShow(const CacheShowOptions& options);
void cacheCompile(const CacheCompileOptions& options);
void cacheVerify(const CacheVerifyOptions& options);
void cachePrune(const CachePruneOptions& options);

}  // namespace latjit::cli
