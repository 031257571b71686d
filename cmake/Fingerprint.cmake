# Run with -P: writes OUTPUT, a source file that holds a hash of the FILES.
set(hashes "")
foreach(file ${FILES})
  file(SHA256 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash "${hashes}")
string(SUBSTRING ${hash} 0 12 hash)
file(WRITE ${OUTPUT} "#include \"codegen/fingerprint.h\"
const char* latjit::detail::generatorFingerprint() { return \"${hash}\"; }\n")
