find_package(Eigen3 REQUIRED NO_MODULE)
paretune_module(search paretune_space paretune_repo)
target_link_libraries(paretune_search PRIVATE Eigen3::Eigen)

# Without fused multiply-adds or cache-dependent blocking, every processor rounds alike and a seed means one run.
target_compile_options(paretune_search PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
target_compile_definitions(paretune_search PRIVATE EIGEN_NO_CPUID)
set_source_files_properties(lanes.cpp PROPERTIES COMPILE_OPTIONS -O3)

add_executable(search_generated EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/benchmarks/search_generated.cpp)
target_link_libraries(search_generated PRIVATE paretune_search)
set_target_properties(search_generated PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
