// Prints the part of LLVM IR that all its targets share: arithmetic, memory and control flow.
#pragma once

#include <fmt/format.h>

#include <set>
#include <span>
#include <string>
#include <vector>

#include "codegen/emit/target.h"
#include "codegen/ir/ir.h"

namespace latjit::detail {

class LlvmPrinter {
 public:
  virtual ~LlvmPrinter() = default;
  std::string print();

 protected:
  LlvmPrinter(const ir::Function& function, const Target& target, const char* pointerType);

  /// The text up to the function's opening brace, and the text after its closing one.
  virtual std::string opening() const = 0;
  virtual std::string closing() const = 0;
  /// Prints an instruction that has no common form.
  virtual void printOwn(int id) = 0;

  template <class... Parts>
  void line(fmt::format_string<Parts...> format, Parts&&... parts) {
    text_ += "  " + fmt::format(format, std::forward<Parts>(parts)...) + '\n';
  }

  std::string name(int id) const;
  std::string typeOf(int id) const;
  /// Type and name, as an operand list has them.
  std::string typed(int id) const { return typeOf(id) + ' ' + name(id); }
  /// Computes the address of an access to memory, and returns it with its type.
  std::string address(int id);
  /// Declares an intrinsic and returns the text of a call. `arguments` are typed.
  std::string call(const std::string& result, const std::string& intrinsic,
                   const std::vector<std::string>& arguments);
  /// The same for an intrinsic such as "fma", whose result and arguments have the type of `id`.
  virtual std::string mathCall(int id, const char* intrinsic,
                               const std::vector<std::string>& arguments);

  const ir::Function& function_;
  const Target& target_;

 private:
  void startBlock(const std::string& label);
  void printBody(const ir::Region& region);
  std::size_t printAtEdges(std::span<const int> rest);
  std::string ghostValue(int id);
  bool printCommon(int id);
  void printLoop(int id);
  void printIf(int id);
  void printStore(int id);
  std::string arithmetic(int id);
  std::string conversion(int id) const;
  std::string literal(const ir::Instruction& constant) const;

  std::string pointerType_;
  std::string text_;
  std::string block_ = "entry";
  std::set<std::string> declarations_;
};

}  // namespace latjit::detail
