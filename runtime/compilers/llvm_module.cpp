#include "runtime/compilers/llvm_module.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <cstring>
#include <mutex>
#include <vector>

namespace {

llvm::Error failure(const llvm::Twine& reason) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), reason);
}

/// Lays all sections out in one block. Position-independent code refers to its constants by
/// distance, so the linked block runs at any multiple of 4,096. Resolves no outside symbol.
class Image : public llvm::RuntimeDyld::MemoryManager, public llvm::LegacyJITSymbolResolver {
 public:
  explicit Image(std::size_t objectBytes) : pages_(2 * objectBytes / sizeof(Page) + 4) {}

  std::string withEntry(const void* entry) {
    const std::uint64_t offset = static_cast<const std::uint8_t*>(entry) - start();
    std::memcpy(start(), &offset, sizeof offset);
    return {reinterpret_cast<const char*>(start()), used_};
  }

  std::uint8_t* allocateCodeSection(std::uintptr_t size, unsigned alignment, unsigned /*id*/,
                                    llvm::StringRef /*name*/) override {
    const std::size_t offset = llvm::alignTo(used_, std::max(alignment, 64U));
    used_ = offset + size;
    return used_ <= pages_.size() * sizeof(Page) ? start() + offset : nullptr;
  }
  std::uint8_t* allocateDataSection(std::uintptr_t size, unsigned alignment, unsigned id,
                                    llvm::StringRef name, bool /*readOnly*/) override {
    return allocateCodeSection(size, alignment, id, name);
  }
  void registerEHFrames(std::uint8_t* /*at*/, std::uint64_t /*to*/, std::size_t /*size*/) override {
  }
  void deregisterEHFrames() override {}
  bool finalizeMemory(std::string* /*error*/) override { return false; }
  llvm::JITSymbol findSymbol(const std::string& /*name*/) override { return nullptr; }
  llvm::JITSymbol findSymbolInLogicalDylib(const std::string& /*name*/) override { return nullptr; }

 private:
  struct alignas(4096) Page {
    std::uint8_t bytes[4096];
  };

  std::uint8_t* start() { return reinterpret_cast<std::uint8_t*>(pages_.data()); }

  std::vector<Page> pages_;
  std::size_t used_ = sizeof(std::uint64_t);
};

llvm::Expected<std::string> link(llvm::StringRef bytes, const char* entryName) {
  auto object = llvm::object::ObjectFile::createObjectFile({bytes, "kernel"});
  if (!object) return object.takeError();
  Image image(bytes.size());
  llvm::RuntimeDyld linker(image, image);
  linker.loadObject(**object);
  linker.resolveRelocations();
  if (linker.hasError()) return failure(linker.getErrorString());
  return image.withEntry(linker.getSymbolLocalAddress(entryName));
}

#define LATJIT_INITIALISE(name)       \
  LLVMInitialize##name##TargetInfo(); \
  LLVMInitialize##name##Target();     \
  LLVMInitialize##name##TargetMC();   \
  LLVMInitialize##name##AsmPrinter()

/// Either family of CPUs compiles for the other too, if this LLVM was built for it.
void initialiseTargets() {
#if LLVM_HAS_X86_TARGET
  LATJIT_INITIALISE(X86);
#endif
#if LLVM_HAS_AARCH64_TARGET
  LATJIT_INITIALISE(AArch64);
#endif
  LATJIT_INITIALISE(NVPTX);
}

llvm::Expected<std::unique_ptr<llvm::TargetMachine>> machineFor(std::string processor, bool gpu) {
  static std::once_flag initialised;
  std::call_once(initialised, initialiseTargets);
  const bool arm = processor == "aarch64";
  if (arm) processor = "generic";  // Armv8.0, with NEON
  const std::string triple = gpu   ? "nvptx64-nvidia-cuda"
                             : arm ? "aarch64-unknown-linux-gnu"
                                   : "x86_64-unknown-linux-gnu";
  std::string error;
  const llvm::Target* const target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) return failure(error);
  const std::unique_ptr<llvm::MCSubtargetInfo> known(target->createMCSubtargetInfo(triple, "", ""));
  if (!known->isCPUStringValid(processor)) {
    if (!gpu) return failure("it does not know the processor " + processor);
    processor = "sm_90";  // PTX also serves later GPUs
  }
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, processor, gpu ? "+ptx80" : "", options, llvm::Reloc::PIC_, llvm::CodeModel::Small));
}

/// Returns whether it could. On the CPU nothing may sink past the branches at edges: the loads
/// would stay behind, and be spilled.
bool addBackEnd(llvm::LLVMTargetMachine& machine, bool gpu, llvm::legacy::PassManager& passes,
                llvm::raw_pwrite_stream& out) {
  if (gpu)
    return !machine.addPassesToEmitFile(passes, out, nullptr, llvm::CodeGenFileType::AssemblyFile);
  llvm::TargetPassConfig* const steps = machine.createPassConfig(passes);
  auto* const module = new llvm::MachineModuleInfoWrapperPass(&machine);
  passes.add(steps);
  passes.add(module);
  steps->setDisableVerify(true);
  steps->disablePass(&llvm::MachineSinkingID);
  if (steps->addISelPasses()) return false;
  steps->addMachinePasses();
  steps->setInitialized();
  return !machine.addAsmPrinter(passes, out, nullptr, llvm::CodeGenFileType::ObjectFile,
                                module->getMMI().getContext());
}

/// The IR arrives folded, shared and hoisted, so only the back end runs on it.
llvm::Expected<std::string> compile(const std::string& source, const std::string& processor,
                                    const char* entryName) {
  const bool gpu = processor.starts_with("sm_");
  auto machine = machineFor(processor, gpu);
  if (!machine) return machine.takeError();

  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  const auto module = llvm::parseAssemblyString(source, diagnostic, context);
  if (!module) return failure(diagnostic.getMessage() + " in: " + diagnostic.getLineContents());
  module->setTargetTriple((*machine)->getTargetTriple().str());
  module->setDataLayout((*machine)->createDataLayout());
  std::string complaints;
  llvm::raw_string_ostream complaintStream(complaints);
  if (llvm::verifyModule(*module, &complaintStream)) return failure(complaints);

  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  auto& backEnd = static_cast<llvm::LLVMTargetMachine&>(**machine);
  if (!addBackEnd(backEnd, gpu, passes, stream))
    return failure("it cannot write code for " + processor);
  passes.run(*module);
  return gpu ? bytes.str().str() : link(bytes, entryName);
}

}  // namespace

const char* latjitLlvmVersion() { return "LLVM " LLVM_VERSION_STRING; }

bool latjitLlvmCompile(const std::string& source, const std::string& processor,
                       const char* entryName, std::string& output) {
  llvm::Expected<std::string> result = compile(source, processor, entryName);
  const bool succeeded = static_cast<bool>(result);
  output = succeeded ? std::move(*result) : llvm::toString(result.takeError());
  return succeeded;
}
