find_package(doctest REQUIRED)

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest)
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  LATJIT_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")

# latjit_test(NAME sources...): one doctest program, with a kernel cache inside the build folder.
function(latjit_test name)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE test_main latjit fmt::fmt)
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(test_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "QDP_TEMP=${PROJECT_BINARY_DIR}/test-cache;QUDA_RESOURCE_PATH=${PROJECT_BINARY_DIR}/test-cache;OMP_WAIT_POLICY=passive")
endfunction()

# NAME_ranks: the same cases on a lattice that is split over two ranks, if there is MPI.
find_program(LATJIT_MPIRUN mpirun.openmpi)
function(latjit_test_on_two_ranks name)
  if(LATJIT_MPIRUN AND TARGET latjit_openmpi)
    get_test_property(${name} ENVIRONMENT environment)
    add_test(NAME ${name}_ranks COMMAND ${LATJIT_MPIRUN} -n 2 $<TARGET_FILE:test_${name}>)
    set_tests_properties(${name}_ranks PROPERTIES TIMEOUT 1800 ENVIRONMENT
      "${environment};OMP_NUM_THREADS=1;OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1")
  endif()
endfunction()

# Each folder mirrors a room and lists its own programs.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
