# The ways to add a test. Each takes these options after its own arguments:
#
#   COST seconds   roughly, in `tools/check --full`, if over 20: the longest tests start first
#   SLOW           it has the label "slow", which only `tools/check --full` runs
#   CORES n        how many its ranks keep busy at once; 1 by default
#   THREADED       OpenMP chooses the number of threads; otherwise there is one
#   KERNELS folder a kernel cache of its own, in place of the one that all tests share
#   LEAKS          it loads MPI or a GPU compiler, whose memory outlives the program
#   NEEDS target   it is skipped unless the build has this, such as latjit_hdf5
#
# A test that fails is never a skip, and one that could check nothing is never a pass. If only some of
# its cases could run, it answers for those; `every_case_ran` is then skipped, and ctest lists the rest.
# main.cpp and run_script.py say how a case skips.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

find_program(LATJIT_RUN_openmpi NAMES mpirun.openmpi orterun)
find_program(LATJIT_RUN_mpich NAMES mpirun.mpich mpiexec.hydra)
foreach(mpi openmpi mpich)
  if(NOT TARGET latjit_${mpi} OR NOT LATJIT_RUN_${mpi})
    set(LATJIT_RUN_${mpi} "")
  endif()
endforeach()

set(LATJIT_SKIPS ${PROJECT_BINARY_DIR}/skipped-cases)
set(list_skips ${Python3_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/list_skips.py ${LATJIT_SKIPS})
add_test(NAME every_case_ran COMMAND ${list_skips} --status)
set_tests_properties(every_case_ran PROPERTIES FIXTURES_CLEANUP cases SKIP_RETURN_CODE 77)
list(JOIN list_skips "' '" list_skips)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/CTestCustom.cmake @ONLY CONTENT [[
set(CTEST_CUSTOM_PRE_TEST "rm -rf '@LATJIT_SKIPS@'" "mkdir '@LATJIT_SKIPS@'")
set(CTEST_CUSTOM_POST_TEST "'@list_skips@'")
]])

# latjit_skipped_test(NAME reason): stands for a test that this build cannot run.
function(latjit_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endfunction()

# latjit_add_test(NAME COMMAND words...): any command. Exit status 77 is a skip.
function(latjit_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "THREADED;LEAKS;SLOW" "COST;CORES;KERNELS;NEEDS" "COMMAND")
  if(test_NEEDS AND NOT TARGET ${test_NEEDS})
    latjit_skipped_test(${name} "this build has no ${test_NEEDS}")
    return()
  endif()
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  if(NOT test_KERNELS)
    set(test_KERNELS test-cache)
  endif()
  set(cache ${PROJECT_BINARY_DIR}/${test_KERNELS})
  set(environment QDP_TEMP=${cache} QUDA_RESOURCE_PATH=${cache} OMP_WAIT_POLICY=passive
    LATJIT_SKIP_LIST=${PROJECT_BINARY_DIR}/skipped-cases/${name})
  if(NOT test_THREADED)
    list(APPEND environment OMP_NUM_THREADS=1)
  endif()
  if(test_LEAKS)
    list(APPEND environment LSAN_OPTIONS=detect_leaks=0)
  endif()
  # The limit only ends hangs, and leaves room for a build with sanitizers and no optimisation.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 3600
    SKIP_RETURN_CODE 77 FIXTURES_REQUIRED cases)
  if(test_COST)
    set_tests_properties(${name} PROPERTIES COST ${test_COST})
  endif()
  if(test_SLOW)
    set_tests_properties(${name} PROPERTIES LABELS slow)
  endif()
  if(test_CORES)
    set_tests_properties(${name} PROPERTIES PROCESSORS ${test_CORES})
  endif()
endfunction()

# latjit_test(NAME sources...): one doctest program, apart from its suite "long". Unlike a room,
# it may include any private header.
function(latjit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "THREADED;LEAKS;SLOW" "COST;CORES;KERNELS;NEEDS" "")
  set(options ${ARGN})
  list(REMOVE_ITEM options ${test_UNPARSED_ARGUMENTS})
  add_executable(test_${name} ${test_UNPARSED_ARGUMENTS})
  target_link_libraries(test_${name} PRIVATE test_main latjit fmt::fmt)
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(test_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  latjit_add_test(${name} ${options} COMMAND test_${name} --test-suite-exclude=long)
endfunction()

function(latjit_add_split_test name program flag)
  latjit_add_test(${name} CORES 2 LEAKS ${ARGN}
    COMMAND ${LATJIT_RUN_openmpi} --oversubscribe -n 2 $<TARGET_FILE:${program}> ${flag})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
endfunction()

# latjit_test_on_two_ranks(NAME): NAME_ranks, the same cases on a split lattice.
function(latjit_test_on_two_ranks name)
  if(LATJIT_RUN_openmpi)
    latjit_add_split_test(${name}_ranks test_${name} --test-suite-exclude=long ${ARGN})
  else()
    latjit_skipped_test(${name}_ranks "Open MPI is absent")
  endif()
endfunction()

# latjit_long_test(NAME): NAME_long, the program's suite "long". It runs once: split, if there is MPI.
function(latjit_long_test name)
  if(LATJIT_RUN_openmpi)
    latjit_add_split_test(${name}_long test_${name} --test-suite=long ${ARGN})
  else()
    latjit_add_test(${name}_long ${ARGN} COMMAND test_${name} --test-suite=long)
  endif()
endfunction()

# latjit_command_test(NAME script [WORDS arguments...]): Python tests of the `latjit` command. They
# may import tools/command.py, chroma/inputs.py, chroma/hmc/chains.py and runtime/ranks/launch.py.
function(latjit_command_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 test "" "" "WORDS")
  set(tests ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  latjit_add_test(${name} ${test_UNPARSED_ARGUMENTS} COMMAND Python3::Interpreter -B
    ${tests}/run_script.py ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${test_WORDS})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
    LATJIT_COMMAND=$<TARGET_FILE:latjit_command>
    PYTHONPATH=${tests}/tools:${tests}/chroma:${tests}/chroma/hmc:${tests}/runtime/ranks
    OPENMPI_RUN=${LATJIT_RUN_openmpi} MPICH_RUN=${LATJIT_RUN_mpich})
endfunction()
