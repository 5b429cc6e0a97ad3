find_package(Threads REQUIRED)
paretune_module(sensors paretune_support Threads::Threads ${CMAKE_DL_LIBS})
