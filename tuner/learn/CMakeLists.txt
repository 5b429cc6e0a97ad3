find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Threads REQUIRED)
paretune_module(learn paretune_recorded paretune_report)
target_link_libraries(paretune_learn PRIVATE Eigen3::Eigen Threads::Threads)

# Every processor should round alike, so that the same results give the same selector.
target_compile_options(paretune_learn PRIVATE -ffp-contract=off -fno-math-errno)
target_compile_definitions(paretune_learn PRIVATE EIGEN_NO_CPUID)
