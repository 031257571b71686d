// Seeded random programs with temporaries, scopes, copies and swaps give the same bits whether
// their statements wait, run at once, or are traced. On several ranks, each also ends windows of
// its own accord. LATJIT_FUZZ_SCOPES is the number of programs.
#include <doctest/doctest.h>
#include <latjit/detail/device_graph.h>
#include <latjit/detail/traced_function.h>
#include <latjit/dsl.h>
#include <latjit/ranks.h>

#include <cstdlib>
#include <deque>
#include <random>

#include "../backends.h"

namespace scoped_programs {
namespace {

using namespace latjit;
using Field = LatticeComplex;

constexpr int kInputs = 3;
constexpr int kDeepest = 2;

class ScopedProgram {
 public:
  /// `onHost` lets it read sums and sites.
  ScopedProgram(std::uint64_t seed, const detail::Refs& inputs, const Expr<Real::Site>& weight,
                bool onHost)
      : engine_(seed), lone_(seed * 7 + Ranks::self()), weight_(weight), onHost_(onHost) {
    for (const detail::Ref& input : inputs) fields_.emplace_back(input);
    scope(0);
  }

  test::Words sums() const {
    test::Words words;
    for (const Pending<Double>& sum : sums_) words.push_back(toDouble(sum.get()));
    return words;
  }

 private:
  int below(std::size_t count) { return static_cast<int>(engine_() % count); }

  /// Mostly one of the youngest.
  Field& anyField() {
    const int back = below(2) == 0 ? below(2) : below(fields_.size());
    return fields_[fields_.size() - 1 - back];
  }

  const Subset& anySites() {
    const int choice = below(8);
    return choice < 2 ? rb[choice] : choice == 2 ? rb3[0] : all;
  }

  Expr<Field::Site> anyFormula() {
    const Field& a = anyField();
    const Field& b = anyField();
    const int direction = 2 + below(2);
    switch (below(5)) {
      case 0: return weight_ * a * conj(b);
      case 1: return a - weight_ * b;
      case 2: return shift(a, FORWARD, direction);
      case 3: return weight_ * (shift(a, BACKWARD, direction) + shift(b, BACKWARD, direction));
      default: return a;
    }
  }

  void statement() {
    Field& target = anyField();
    const int choice = below(12);
    if (choice < 2) {
      const Field& source = anyField();
      fields_.emplace_back(source);
    } else if (choice < 5) {
      fields_.emplace_back(anyFormula());
    } else if (choice == 5) {
      target = anyField();
    } else if (choice == 6) {
      swap(target, anyField());
    } else {
      const Subset& sites = anySites();
      Field& written = choice == 7 ? fields_.emplace_back(defaultGeometry()) : target;
      choice == 8 ? written[sites] += anyFormula() : written[sites] = anyFormula();
    }
  }

  void useOnHost() {
    Field& field = anyField();
    const int choice = below(8);
    if (choice < 2) sums_.push_back(later::norm2(field, anySites()));
    if (choice == 0) sums_.back().get();
    if (choice == 2 && depthOfFusion_ == 0) pokeSite(field, Complex(0.5), {1, 0, 2, 3});
    if (Ranks::count() == 1 || depthOfFusion_ != 0 || lone_() % 5 != 0) return;
    if (lone_() % 2 == 0) return synchronize();
    std::as_const(field).elem(0);
  }

  void scope(int depth) {
    const std::size_t outer = fields_.size();
    for (int left = 3 + below(4); left > 0; --left) {
      const int choice = below(10);
      if (depth == kDeepest || choice > 2) {
        statement();
      } else if (choice != 0) {
        scope(depth + 1);
      } else {
        ++depthOfFusion_;
        fuse([&] { scope(depth + 1); });
        --depthOfFusion_;
      }
      if (onHost_) useOnHost();
    }
    const int result = below(outer);
    fields_[result] += weight_ * fields_.back();
    while (fields_.size() > outer) fields_.pop_back();
  }

  std::mt19937_64 engine_;
  std::mt19937_64 lone_;  // differs between ranks
  Expr<Real::Site> weight_;
  bool onHost_;
  int depthOfFusion_ = 0;
  std::deque<Field> fields_;
  std::vector<Pending<Double>> sums_;
};

/// The inputs after `work`, and what that returns.
template <class Work>
std::vector<test::Words> outcomeOf(const std::vector<Field>& start, const Work& work) {
  const std::vector<Field> fields(start.begin(), start.end());
  detail::Refs inputs;
  for (const Field& field : fields) inputs.push_back(field.node());
  std::vector<test::Words> outcome{work(inputs)};
  for (const Field& field : fields) outcome.push_back(test::wordsOf(field));
  return outcome;
}

Expr<Real::Site> weightOf(double number) { return Expr<Real::Site>(detail::nodeOf(Real(number))); }

TEST_CASE("random programs with scopes have the same bits when they wait, and when traced") {
  const char* const asked = std::getenv("LATJIT_FUZZ_SCOPES");
  const std::uint64_t count = asked != nullptr ? std::stoull(asked) : Ranks::count() == 1 ? 12 : 4;
  test::onEachBackend({4, 4, 4, 12}, [&] {
    std::vector<Field> start(kInputs);
    for (Field& field : start) random(field);
    for (std::uint64_t seed = 0; seed < count; ++seed) {
      CAPTURE(seed);
      const bool onHost = seed % 2 == 0;
      const auto plainly = [&](const detail::Refs& inputs) {
        return ScopedProgram(seed, inputs, weightOf(0.25), onHost).sums();
      };
      const auto atOnce = outcomeOf(start, [&](const detail::Refs& inputs) {
        const detail::Undeferred undeferred;
        return plainly(inputs);
      });
      CHECK(outcomeOf(start, plainly) == atOnce);
      if (onHost) continue;

      const detail::TracedFunction traced(
          detail::Refs(kInputs, start[0].node()), {weightOf(0).node()},
          [&](const detail::Refs& fields, const detail::Refs& scalars) {
            const ScopedProgram program(seed, fields, Expr<Real::Site>(scalars[0]), false);
          },
          detail::TracedFunction::Memory::Returned);
      for (const double weight : {0.25, 0.5, 0.25}) {
        const auto called = outcomeOf(start, [&](const detail::Refs& inputs) {
          traced(inputs, {weightOf(weight).node()});
          return test::Words();
        });
        CHECK((called == atOnce) == (weight == 0.25));
      }
    }
  });
}

}  // namespace
}  // namespace scoped_programs
