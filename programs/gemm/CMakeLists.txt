include(../host/program.cmake)
paretune_module(gemm paretune_host paretune_datasets)
paretune_program(gemm)
