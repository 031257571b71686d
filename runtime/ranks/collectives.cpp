#include <latjit/error.h>
#include <latjit/geometry.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <cstdint>

#include "runtime/graph/waiting.h"
#include "runtime/ranks/communicator.h"

namespace latjit {

using detail::communicator;

namespace {

/// The job's communicator, once this rank owes the others no statement.
detail::Communicator& readyRanks() {
  detail::finishWaiting();
  return communicator();
}

void broadcastText(detail::Communicator& ranks, std::string& text, int root) {
  std::uint64_t size = text.size();
  ranks.broadcast(&size, sizeof size, root);
  text.resize(size);
  ranks.broadcast(text.data(), size, root);
}

int checkedRoot(int root) {
  if (root >= 0 && root < Ranks::count()) return root;
  throw Error("a broadcast was asked of rank " + std::to_string(root) + ", and there are " +
              std::to_string(Ranks::count()) + ": count them from 0");
}

detail::Message messageWith(int peer, const void* data, std::size_t bytes) {
  if (peer >= 0 && peer < Ranks::count() && peer != Ranks::self())
    return {static_cast<char*>(const_cast<void*>(data)), bytes, peer, 0};
  throw Error("rank " + std::to_string(Ranks::self()) + " of " + std::to_string(Ranks::count()) +
              " was asked for a message with rank " + std::to_string(peer) + ": name another");
}

void runMessages(const std::vector<detail::Message>& sends,
                 const std::vector<detail::Message>& receives) {
  const auto messages = readyRanks().prepare(sends, receives);
  messages->start();
  messages->wait();
}

}  // namespace

int detail::leastOnAll(Communicator& ranks, int number) {
  finishWaiting();
  ranks.mergeOnAll(&number, 1, sizeof number, [](void* into, const void* from) {
    *static_cast<int*>(into) = std::min(*static_cast<int*>(into), *static_cast<const int*>(from));
  });
  return number;
}

std::string detail::firstComplaint(Communicator& ranks, const std::function<void()>& work) {
  finishWaiting();
  std::string complaint;
  int first = ranks.size;
  try {
    work();
    finishWaiting();
  } catch (const std::exception& error) {
    complaint = *error.what() != '\0' ? error.what() : "an exception with no message was thrown";
    first = ranks.rank;
  }
  first = leastOnAll(ranks, first);
  if (first != ranks.size) broadcastText(ranks, complaint, first);
  return complaint;
}

void detail::together(Communicator& ranks, const std::function<void()>& work) {
  if (ranks.size == 1) {
    finishWaiting();
    work();
    return finishWaiting();
  }
  const std::string complaint = firstComplaint(ranks, work);
  if (!complaint.empty()) throw Error(complaint);
}

void detail::onFirst(Communicator& ranks, const std::function<void()>& work) {
  together(ranks, [&] {
    if (ranks.rank == 0) work();
  });
}

std::string detail::fromFirst(Communicator& ranks, const std::function<std::string()>& work) {
  std::string result;
  onFirst(ranks, [&] { result = work(); });
  broadcastText(ranks, result, 0);
  return result;
}

detail::Communicator& detail::ranksSharing(const Geometry& geometry) {
  finishWaiting();
  static Communicator* const lone = makeLoneCommunicator().release();
  return geometry.localVolume() == geometry.volume() ? *lone : communicator();
}

int Ranks::self() { return communicator().rank; }
int Ranks::count() { return communicator().size; }
void Ranks::barrier() { readyRanks().barrier(); }

void Ranks::broadcast(void* data, std::size_t bytes, int root) {
  readyRanks().broadcast(data, bytes, checkedRoot(root));
}

void Ranks::broadcast(std::string& text, int root) {
  broadcastText(readyRanks(), text, checkedRoot(root));
}

std::vector<std::string> Ranks::gather(const std::string& bytes) {
  const std::uint64_t size = bytes.size();
  std::vector<std::uint64_t> sizes(count());
  readyRanks().gather(&size, sizeof size, sizes.data());
  const std::size_t longest = std::ranges::max(sizes);
  std::string padded = bytes;
  padded.resize(longest);
  std::string all(longest * count(), '\0');
  communicator().gather(padded.data(), longest, all.data());
  std::vector<std::string> parts(count());
  for (int rank = 0; rank < count(); ++rank) parts[rank] = all.substr(rank * longest, sizes[rank]);
  return parts;
}

std::vector<std::string> Ranks::exchange(const std::vector<std::string>& outgoing) {
  if (std::ssize(outgoing) != count()) {
    throw Error("Ranks::exchange was given " + std::to_string(outgoing.size()) +
                " messages: give one for each of the " + std::to_string(count()) + " ranks");
  }
  const auto run = [](const auto& sendTo, const auto& receiveFrom) {
    std::vector<detail::Message> sends;
    std::vector<detail::Message> receives;
    for (int peer = 0; peer < count(); ++peer) {
      sends.push_back(sendTo(peer));
      receives.push_back(receiveFrom(peer));
    }
    runMessages(sends, receives);
  };
  const auto message = [](const void* data, std::size_t bytes, int peer) {
    return detail::Message{static_cast<char*>(const_cast<void*>(data)), bytes, peer, 0};
  };
  std::vector<std::uint64_t> sizesOut(count());
  std::vector<std::uint64_t> sizesIn(count());
  std::ranges::transform(outgoing, sizesOut.begin(), &std::string::size);
  run([&](int peer) { return message(&sizesOut[peer], 8, peer); },
      [&](int peer) { return message(&sizesIn[peer], 8, peer); });
  std::vector<std::string> incoming(count());
  for (int peer = 0; peer < count(); ++peer) incoming[peer].resize(sizesIn[peer]);
  run([&](int peer) { return message(outgoing[peer].data(), sizesOut[peer], peer); },
      [&](int peer) { return message(incoming[peer].data(), sizesIn[peer], peer); });
  return incoming;
}

void Ranks::send(const void* data, std::size_t bytes, int to) {
  runMessages({messageWith(to, data, bytes)}, {});
}

void Ranks::receive(void* data, std::size_t bytes, int from) {
  runMessages({}, {messageWith(from, data, bytes)});
}

void Ranks::together(const std::function<void()>& work) { detail::together(communicator(), work); }
void Ranks::onFirst(const std::function<void()>& work) { detail::onFirst(communicator(), work); }

std::string Ranks::fromFirst(const std::function<std::string()>& work) {
  return detail::fromFirst(communicator(), work);
}

}  // namespace latjit
