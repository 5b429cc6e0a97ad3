find_package(Threads REQUIRED)
include(../host/program.cmake)

paretune_module(bodyparts paretune_host paretune_datasets Threads::Threads)
paretune_program(bodyparts)
