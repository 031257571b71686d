#include <fmt/format.h>
#include <latjit/qdp/jit.h>

namespace QDP {

using detail::SiteFunctionBuilder;

latjit::AnyExpr* llvm_derefParam(ParamRef parameter) {
  SiteFunctionBuilder& builder = SiteFunctionBuilder::current();
  return builder.keep(builder.parameter(parameter));
}

latjit::AnyExpr* llvm_create_const_int(int number) {
  const latjit::AnyExpr value(latjit::detail::nodeOf(Integer(number)));
  return SiteFunctionBuilder::current().keep(value);
}

detail::JitBlock* llvm_new_basic_block() { return SiteFunctionBuilder::current().newBlock(); }

void llvm_set_insert_point(detail::JitBlock* block) {
  SiteFunctionBuilder::current().enter(*block);
}

void llvm_branch(detail::JitBlock* block) {
  SiteFunctionBuilder::branch(SiteFunctionBuilder::current().reached(), *block);
}

detail::JitSwitch* llvm_switch(const latjit::AnyExpr* value, detail::JitBlock* otherwise) {
  return SiteFunctionBuilder::current().newSwitch(*value, otherwise);
}

void jit_dispatch(const detail::SiteFunction& function, int count, int /*innerSize*/, bool ordered,
                  int start, const AddressLeaf& arguments) {
  const Subset& sites = arguments.sites;
  if (count != sites.numSiteTable() || (ordered && count > 0 && start != sites.start())) {
    throw latjit::Error(
        fmt::format("jit_dispatch was asked for {} sites from {}, which are not the subset of its "
                    "AddressLeaf; give that the subset",
                    count, start));
  }
  function.run(arguments.arguments, sites);
}

}  // namespace QDP
