#include <latjit/detail/remembered.h>

#include "cache/folder.h"

std::string latjit::detail::remembered(const std::string& subject, const std::string& question,
                                       const std::function<std::string()>& compute) {
  // Whoever can change these results can change the physics, so they are guarded as code is.
  const cache::Folder folder = cache::folderFromEnvironment("QDP_TEMP", cache::Holding::Code);
  const auto name = std::filesystem::path(subject) / (cache::hashOf(question) + ".txt");
  const std::string heading = question + '\n';
  const auto stored = folder.read(name);
  if (stored && stored->starts_with(heading)) return stored->substr(heading.size());
  std::string answer = compute();
  folder.write(name, heading + answer);
  return answer;
}
