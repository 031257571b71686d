latjit_test(kernels
  devices/patient_device.cpp kernels/kernel_lookup.cpp profile/progress.cpp tuning/tuner.cpp)
latjit_test(soft_arithmetic devices/soft_arithmetic.cpp)
latjit_test(operations profile/operations.cpp)
latjit_test(variants kernels/variants.cpp)
set_property(TEST variants APPEND PROPERTY ENVIRONMENT QUDA_RESOURCE_PATH=${CMAKE_CURRENT_BINARY_DIR}/tuning)
add_test(NAME variants_untuned COMMAND ${CMAKE_COMMAND} -E rm -rf ${CMAKE_CURRENT_BINARY_DIR}/tuning)
set_tests_properties(variants_untuned PROPERTIES FIXTURES_SETUP untuned)
set_property(TEST variants APPEND PROPERTY FIXTURES_REQUIRED untuned)

latjit_test(threads process/threads.cpp THREADED)
latjit_add_test(threads_bound THREADED COMMAND test_threads)
set_property(TEST threads APPEND PROPERTY ENVIRONMENT_MODIFICATION
  OMP_NUM_THREADS=unset: OMP_PROC_BIND=unset: OMP_PLACES=unset: OMP_WAIT_POLICY=unset:)
set_property(TEST threads_bound APPEND PROPERTY ENVIRONMENT_MODIFICATION
  OMP_NUM_THREADS=unset: OMP_PROC_BIND=set:true OMP_PLACES=set:threads)

# The stand-ins have the real libraries' names and are loaded with the program, so latjit finds them.
function(paper_library target name version)
  add_library(${target} SHARED devices/${target}.cpp)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
paper_library(paper_cuda cuda 1)
paper_library(paper_nvrtc nvrtc 13)
latjit_test(paper_gpu devices/on_paper_gpu.cpp KERNELS test-cache-paper)
target_link_libraries(test_paper_gpu PRIVATE paper_cuda paper_nvrtc)
target_link_options(test_paper_gpu PRIVATE -Wl,--disable-new-dtags)  # ahead of LD_LIBRARY_PATH
latjit_add_test(paper_gpu_old_nvrtc KERNELS test-cache-paper COMMAND test_paper_gpu)
set_property(TEST paper_gpu paper_gpu_old_nvrtc APPEND PROPERTY ENVIRONMENT CUDA_HOME=)
set_property(TEST paper_gpu_old_nvrtc APPEND PROPERTY ENVIRONMENT PAPER_NVRTC_IS_OLD=1)

latjit_command_test(profile profile/profile_test.py)
