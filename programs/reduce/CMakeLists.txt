find_package(Threads REQUIRED)
include(../host/program.cmake)

paretune_module(reduce paretune_host paretune_datasets Threads::Threads ${CMAKE_DL_LIBS})
paretune_program(reduce)
