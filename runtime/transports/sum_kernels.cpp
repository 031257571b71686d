#include "runtime/transports/sum_kernels.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <sstream>

#include "codegen/emit/emit.h"
#include "codegen/rules/accumulator.h"

namespace latjit::detail {
namespace {

static_assert(kGpuTableCopies == 4 && sizeof(PartialResult) == 8 * std::size_t{kLetterWords});

// In these texts a line such as "1-3| add x, x, y#" stands for three, with 1, 2 and 3 for the '#'.

/// Given `piece` and `index`, finds that accumulator's cell and copies. Where a copy does not
/// exist, `has#` is false and `copy#` is the first.
constexpr const char* kFindAccumulator = R"(.version 6.3
.target sm_70
.address_size 64
.visible .entry {name}(.param .align 8 .b8 round[{bytes}]) {{
  .reg .b32 piece, index, count, copies, cell;
  .reg .b64 place, own, stride, copy<4>;
  .reg .pred idle, has<4>;
{choice}
  mov.u64 place, round;
  mad.wide.u32 place, piece, {pieceBytes}, place;
  ld.param.u32 count, [place + {count}];
  setp.ge.u32 idle, index, count;
  @idle ret;
  ld.param.u64 own, [round + {own}];
  ld.param.u64 copy0, [place + {start}];
  ld.param.u64 stride, [place + {copyBytes}];
  ld.param.u32 copies, [place + {copies}];
  ld.param.u32 cell, [place + {first}];
  add.u32 cell, cell, index;
  mad.wide.u32 copy0, index, {accumulatorBytes}, copy0;
1-3| setp.gt.u32 has#, copies, #;
1-3| mad.lo.u64 copy#, stride, #, copy0;
1-3| selp.b64 copy#, copy#, copy0, has#;
)";

// A word travels as 2 w + 1 and is cleared when it has been read, so it shows by itself that it has
// come. A rank writes to the same place again only when it has had the next letters from all, who
// have then read this. Word 4 of a letter is its highest bin.
constexpr const char* kMailing = R"(
  .reg .b32 rank, ranks, peer, turn, letter;
  .reg .b64 turnAt, box, top, all, bins<4>, first<4>, second<4>, third<4>, fourth<4>, sum<5>, word<5>;
  .reg .pred more;
  ld.param.u32 rank, [round + {rank}];
  ld.param.u32 ranks, [round + {ranks}];
  mad.wide.u32 turnAt, cell, 8, own;
  ld.global.u32 turn, [turnAt];
0-3| ld.global.u64 word#, [copy#];
  mov.u64 top, word0;
1-3| max.u64 top, top, word#;
0-3| mad.lo.u64 bins#, top, 8, copy#;
0-3| ld.global.u64 first#, [bins# + 8];
0-3| ld.global.u64 second#, [bins# + 16];
0-3| ld.global.u64 third#, [bins# + 24];
0-3| ld.global.u64 fourth#, [bins# + 32];
1-3| @has# add.u64 first0, first0, first#;
1-3| @has# add.u64 second0, second0, second#;
1-3| @has# add.u64 third0, third0, third#;
1-3| @has# add.u64 fourth0, fourth0, fourth#;
  mad.lo.u64 word0, first0, 2, 1;
  mad.lo.u64 word1, second0, 2, 1;
  mad.lo.u64 word2, third0, 2, 1;
  mad.lo.u64 word3, fourth0, 2, 1;
  mad.lo.u64 word4, top, 2, 1;
  mad.lo.u32 letter, turn, ranks, rank;
  mad.lo.u32 letter, letter, {cells}, cell;
  mov.u32 peer, 0;
SEND:
  mov.u64 place, round;
  mad.wide.u32 place, peer, 8, place;
  ld.param.u64 box, [place + {peers}];
  mad.wide.u32 box, letter, {letterBytes}, box;
0-4| st.relaxed.sys.global.u64 [box + {headBytes} + 8 * #], word#;
  add.u32 peer, peer, 1;
  setp.lt.u32 more, peer, ranks;
  @more bra SEND;
0-3| mov.u64 sum#, 0;
  mov.u64 sum4, top;
  mov.u32 peer, 0;
RECEIVE:
  mad.lo.u32 letter, turn, ranks, peer;
  mad.lo.u32 letter, letter, {cells}, cell;
  mad.wide.u32 box, letter, {letterBytes}, own;
WAIT:
0-4| ld.relaxed.sys.global.u64 word#, [box + {headBytes} + 8 * #];
  mov.u64 all, 1;
0-4| and.b64 all, all, word#;
  setp.eq.u64 more, all, 0;
  @more bra WAIT;
0-4| st.relaxed.sys.global.u64 [box + {headBytes} + 8 * #], 0;
0-4| shr.s64 word#, word#, 1;
RAISE_SUM:
  setp.lt.u64 more, sum4, word4;
  @!more bra RAISE_LETTER;
  mov.u64 sum0, sum1; mov.u64 sum1, sum2; mov.u64 sum2, sum3; mov.u64 sum3, 0;
  add.u64 sum4, sum4, 1;
  bra RAISE_SUM;
RAISE_LETTER:
  setp.lt.u64 more, word4, sum4;
  @!more bra ADD;
  mov.u64 word0, word1; mov.u64 word1, word2; mov.u64 word2, word3; mov.u64 word3, 0;
  add.u64 word4, word4, 1;
  bra RAISE_LETTER;
ADD:
0-3| add.u64 sum#, sum#, word#;
  add.u32 peer, peer, 1;
  setp.lt.u32 more, peer, ranks;
  @more bra RECEIVE;
  xor.b32 turn, turn, 1;
  st.global.u32 [turnAt], turn;
0-3| mad.lo.u64 bins#, sum4, 8, copy#;
0-3| @has1 st.global.u64 [bins1 + 8 + 8 * #], 0;
0-3| @has2 st.global.u64 [bins2 + 8 + 8 * #], 0;
0-3| @has3 st.global.u64 [bins3 + 8 + 8 * #], 0;
0-3| st.global.u64 [bins0 + 8 + 8 * #], sum#;
  st.global.u64 [copy0], sum4;
}}
)";

constexpr const char* kFolding = R"(
  .reg .b32 word, unfolds;
  .reg .b64 at, head, value<4>;
  .reg .pred isTop, back;
  mov.u32 word, %tid.x;
  setp.ge.u32 idle, word, {words};
  @idle ret;
  setp.eq.u32 isTop, word, 0;
  mad.wide.u32 head, cell, 8, own;
  mad.wide.u32 at, cell, {accumulatorBytes}, own;
  mad.wide.u32 at, word, 8, at;
  add.u64 at, at, {headBytes};
  selp.b64 at, head, at, isTop;
0-3| mad.wide.u32 copy#, word, 8, copy#;
  ld.param.u32 unfolds, [round + {unfolds}];
  setp.ne.u32 back, unfolds, 0;
  @back bra UNFOLD;
0-3| ld.global.u64 value#, [copy#];
1-3| selp.b64 value#, value#, 0, has#;
1-3| @isTop max.u64 value0, value0, value#;
1-3| @!isTop add.u64 value0, value0, value#;
  st.global.u64 [at], value0;
  ret;
UNFOLD:
  ld.global.u64 value0, [at];
  st.global.u64 [copy0], value0;
1-3| @has# st.global.u64 [copy#], 0;
}}
)";

std::string withLinesRepeated(const std::string& text) {
  std::istringstream lines(text);
  std::string result;
  for (std::string line; std::getline(lines, line);) {
    if (line.find('|') != 3) {
      result += line + '\n';
      continue;
    }
    for (char number = line[0]; number <= line[2]; ++number) {
      std::ranges::replace_copy(line.substr(4), std::back_inserter(result), '#', number);
      result += '\n';
    }
  }
  return result;
}

std::string sumKernel(const std::string& choice, const char* body) {
  using Piece = SumRound::Piece;
  constexpr std::size_t kPieces = offsetof(SumRound, pieces);
  return fmt::format(
      fmt::runtime(withLinesRepeated(std::string(kFindAccumulator) + body)),
      fmt::arg("name", kKernelName), fmt::arg("bytes", sizeof(SumRound)),
      fmt::arg("choice", choice), fmt::arg("own", offsetof(SumRound, own)),
      fmt::arg("rank", offsetof(SumRound, rank)), fmt::arg("ranks", offsetof(SumRound, ranks)),
      fmt::arg("peers", offsetof(SumRound, peers)),
      fmt::arg("unfolds", offsetof(SumRound, unfolds)), fmt::arg("pieceBytes", sizeof(Piece)),
      fmt::arg("start", kPieces + offsetof(Piece, start)),
      fmt::arg("copyBytes", kPieces + offsetof(Piece, copyBytes)),
      fmt::arg("copies", kPieces + offsetof(Piece, copies)),
      fmt::arg("count", kPieces + offsetof(Piece, count)),
      fmt::arg("first", kPieces + offsetof(Piece, first)),
      fmt::arg("accumulatorBytes", kAccumulatorBytes), fmt::arg("words", kAccumulatorWords),
      fmt::arg("cells", kRoundAccumulators), fmt::arg("headBytes", 8 * kRoundAccumulators),
      fmt::arg("letterBytes", 8 * kLetterWords));
}

}  // namespace

std::string mailingKernel() {
  return sumKernel("  mov.u32 piece, %ctaid.x; mov.u32 index, %tid.x;", kMailing);
}

std::string foldingKernel() {
  return sumKernel(fmt::format("  mov.u32 index, %ctaid.x; div.u32 piece, index, {0}; "
                               "rem.u32 index, index, {0};",
                               kPieceAccumulators),
                   kFolding);
}

}  // namespace latjit::detail
