include(../host/program.cmake)
find_package(Threads REQUIRED)
paretune_module(network paretune_host paretune_gemm Threads::Threads)
paretune_program(network)
