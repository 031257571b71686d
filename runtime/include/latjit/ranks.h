// The processes of a job. Under mpirun every rank runs the same program on its share of each
// lattice; without it there is one rank, and MPI is never loaded.
//
// Statements with shifts or sums, access to single sites, making a Geometry and the functions below
// other than `self`, `count`, `send` and `receive` are collective: all ranks call them in the same
// order.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace latjit::Ranks {

int self();
int count();
inline bool primary() { return self() == 0; }

/// For a program that initialises MPI itself: runs latjit on this communicator, given as
/// MPI_Comm_c2f(comm), instead of on MPI_COMM_WORLD. It comes before any other use of latjit.
void useCommunicator(int fortranHandle);

void barrier();
void broadcast(void* data, std::size_t bytes, int root = 0);
void broadcast(std::string& text, int root = 0);
/// Returns each rank's bytes, by rank.
std::vector<std::string> gather(const std::string& bytes);
/// Sends `outgoing[r]` to rank r, and returns what each rank sent to this one.
std::vector<std::string> exchange(const std::vector<std::string>& outgoing);
/// Between two different ranks, of which each waits for the other. No further rank takes part, so
/// all must first have finished their statements, as by `barrier`.
void send(const void* data, std::size_t bytes, int to);
void receive(void* data, std::size_t bytes, int from);

/// Runs `work`, which does not communicate. If it throws on any rank, all throw that error.
void together(const std::function<void()>& work);
/// The same, but only the first rank runs it.
void onFirst(const std::function<void()>& work);
/// The same, and all ranks get its result.
std::string fromFirst(const std::function<std::string()>& work);

/// Ends the whole job with this status. If all ranks call it, the message is printed once;
/// otherwise the caller prints it after a moment, and the other ranks are stopped.
[[noreturn]] void fail(const std::string& message, int status = 1);

}  // namespace latjit::Ranks
